import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { pathMatcher } from '../../../shared/storage/glob.ts';
import { mergeRanges } from '../../../shared/storage/remote/merge-ranges.ts';
import { storageFor } from '../../../shared/storage/storage-for.ts';
import { startServer } from '../../harness/proxy.ts';

const KIB = 1024;
const range = (offset, length) => ({ offset, into: new Uint8Array(length) });
const spans = (...calls) => mergeRanges(calls).map(({ start, end }) => [start, end]);

test('ranges share a request if the gap is cheap or a small share', () => {
  expect(spans([range(50 * KIB, 10), range(0, 10)])).toEqual([[0, 50 * KIB + 10]]);
  expect(spans([range(0, 10), range(100 * KIB, 10)])).toHaveLength(2);
  expect(spans([range(0, 100)], [range(120, 100)])).toEqual([[0, 220]]);
  expect(spans([range(0, 100)], [range(200, 100)])).toHaveLength(2);
  expect(spans([range(0, 20 * KIB * KIB)])).toHaveLength(3);
});

const body = Buffer.from(Uint32Array.from({ length: 100 * KIB }, (_, at) => at).buffer);
/** Sends at most 100 KiB of what it is asked for. */
const server = await startServer(({ headers }, reply) => {
  const [from, to] = headers.range.slice('bytes='.length).split('-');
  const start = from ? Number(from) : body.length - Number(to);
  const end = Math.min(from ? Number(to) + 1 : body.length, start + 100 * KIB);
  reply.writeHead(206, {
    etag: '"1"',
    'content-range': `bytes ${start}-${end - 1}/${body.length}`,
  });
  reply.end(body.subarray(start, end));
});
afterAll(server.stop);

test('any ranges, asked for together, are filled with their own bytes', async () => {
  const storage = storageFor(server.url, {
    secrets: [],
    signal: new AbortController().signal,
    counters: {},
  });
  const [file] = await storage.list(server.url);
  const anyRange = fc
    .tuple(fc.nat(body.length), fc.nat(80 * KIB))
    .map(([offset, length]) => range(offset, Math.min(length, body.length - offset)));
  const property = fc.asyncProperty(
    fc.array(fc.array(anyRange, { maxLength: 3 }), { maxLength: 4 }),
    async (calls) => {
      await Promise.all(
        calls.map(async (ranges) => {
          await storage.read(file, ranges);
          for (const { offset, into } of ranges) {
            expect(body.subarray(offset, offset + into.length).equals(into)).toBe(true);
          }
        }),
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 20 });
  await expect(storage.read(file, [range(body.length, 1)])).rejects.toThrow('beyond its end');
});

test.each([
  ['a/*.csv', ['a/x.csv'], ['a/b/x.csv', 'a/.x.csv', 'a/x.csv/y']],
  ['a/**/x?', ['a/x1', 'a/b/c/x2'], ['a/x', 'b/x1', 'a/.b/x1']],
  ['a/**', ['a/x', 'a/b/x'], ['a']],
  ['[ab]/*', ['a/x', '[ab]/x'], ['c/x']],
])('the glob %s matches keys as it would files', (pattern, matches, others) => {
  expect([...matches, ...others].filter(pathMatcher(pattern))).toEqual(matches);
});
