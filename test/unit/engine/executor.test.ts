import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { startExecutor } from '../../../compute/execute/start-executor.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { decodeBatch, encodeBatch } from '../../../shared/vectors/ipc.ts';
import {
  CODE,
  countFrom,
  fetchReturn,
  returned,
  runTask,
  save,
  saved,
  segment,
  series,
  sortedText,
  tableOf,
  taskOf,
} from './segments.ts';

const DESCENDING = [{ column: 0, descending: true, nullsFirst: false }];

const fetch = () => expect.unreachable('a lone node fetches nothing');
const executor = await startExecutor({ slices: 2, memoryBytes: 64 << 20, fetch });
let stream = 0;
const task = (segments, more) => taskOf('q', ++stream, segments, more);
const run = (segments, more) => runTask(executor, task(segments, more));

afterEach(async () => {
  executor.release('q');
  await vi.waitFor(() => expect(executor.node.pool.usedBytes()).toBe(0), 10_000);
});

afterAll(() => executor.close());

test.each([
  [0, false],
  [1000, false],
  [50_000, true],
])('the first of %i rows come unasked, and a fetch gives the rest', async (rows, isCut) => {
  const given = task([segment('copy', series(0, rows), returned())]);
  const messages = [];
  const ended = executor.run(given, CODE);
  expect(await executor.firstRows(given, (message) => messages.push(message))).toBe(isCut);
  if (isCut) for await (const message of fetchReturn(executor, given)) messages.push(message);
  const values = messages.flatMap(({ batch }) => [...decodeBatch(batch, HEAP).columns[0].values]);
  expect(sortedText(values)).toBe(countFrom(0, rows).join());
  expect(await ended).toMatchObject({ outcome: 'done' });
});

test('a scan reaches the leader, with its counters', async () => {
  const { report, values } = await run([segment('copy', series(5, 300_000), returned())]);
  expect(sortedText(values)).toBe(countFrom(5, 300_000).join());
  expect(report.segments).toMatchObject([
    {
      source: { RowsRead: 300_000 },
      steps: [{ RowsProduced: 300_000 }],
      sink: { NumSentRows: 300_000 },
    },
  ]);
});

test('segments share a buffer, which is reported, read again and released', async () => {
  const { report } = await run([
    segment('copy', series(-3, 100_000), save(1)),
    segment('copy', series(99_997, 10), save(1)),
    segment('copy', series(0, 0), save(2)),
  ]);
  expect(report.buffers).toEqual([
    { buffer: 1, rows: 100_010, bytes: 400_040, ranges: [{ min: -3, max: 100_006 }] },
    { buffer: 2, rows: 0, bytes: 0, ranges: [undefined] },
  ]);
  const read = [segment('copy', saved(1), returned())];
  const [first, again] = [await run(read), await run(read)];
  expect(sortedText(first.values)).toBe(countFrom(-3, 100_010).join());
  for (const [name, values] of first.morsels) {
    expect(again.morsels.get(name).join()).toBe(values.join());
  }
  expect((await run(read, { release: [1] })).values).toEqual([]);
  expect(executor.node.pool.usedBytes()).toBe(0);
});

test('uploaded rows are a buffer', async () => {
  const batches = [encodeBatch({ rows: 2, columns: [vectorOf([4n, 2n], 'int32')] })];
  const uploads = [{ buffer: 1, batches }];
  expect((await run([segment('copy', saved(1), returned())], { uploads })).values).toEqual([4, 2]);
});

test('a morsel of whole buckets has every row of its keys', async () => {
  await run([segment('modulo', series(0, 400_000), save(1, [0]), { constants: [50_000] })]);
  const { values, morsels } = await run([
    segment('distinctInMorsel', saved(1, 'buckets', true), returned()),
  ]);
  expect(morsels.size).toBeGreaterThan(2);
  expect(sortedText(values)).toBe(countFrom(0, 50_000).join());
});

test.each([
  { name: 'tiny', rows: 100, partitionBy: [] },
  { name: 'unpartitioned', rows: 100_000, partitionBy: [] },
  { name: 'partitioned', rows: 100_000, partitionBy: [0] },
])('a $name table is built once, and read after its probes', async ({ rows, partitionBy }) => {
  await run([segment('copy', series(0, rows), save(1, partitionBy))]);
  const table = tableOf(1);
  const { report, values } = await run([
    segment('probe', series(0, rows, 4), { kind: 'none' }, { tables: [table] }),
    segment('probe', series(2, rows, 4), { kind: 'none' }, { tables: [table] }),
    segment('unmatched', { kind: 'table', table }, returned(), { after: [0, 1] }),
  ]);
  expect(sortedText(values)).toBe(countFrom(1, rows / 2, 2).join());
  expect(report.segments.map(({ tables }) => tables[0]?.BuildRows)).toEqual([
    rows,
    undefined,
    undefined,
  ]);
});

test('a key filter reaches the segment', async () => {
  await run([segment('copy', series(10, 60_000, 3), save(1))]);
  const keyFilters = [{ buffer: 1, column: 0, mayIndexDirectly: true }];
  const { values } = await run([
    segment('keyFilter', series(0, 200_000), returned(), { keyFilters }),
  ]);
  expect(sortedText(values)).toBe(countFrom(10, 60_000, 3).join());
});

test.each([undefined, 0, 5])('sorted returns merge into one run, limit %s', async (limit) => {
  const sink = returned({ order: DESCENDING, limit });
  const { values } = await run([
    segment('copy', series(0, 200_000, 2), sink),
    segment('copy', series(1, 200_000, 2), sink, { after: [0] }),
  ]);
  expect(values.join()).toBe(countFrom(399_999, limit ?? 400_000, -1).join());
});

test('a limit ends a vast scan', async () => {
  const { report, values } = await run([segment('copy', series(0, 2e9), returned({ limit: 7 }))]);
  expect(values.length).toBe(7);
  expect(report.segments[0].source.RowsRead).toBeLessThan(1e6);
});

test('a stalled leader pauses its segment, but no other query', async () => {
  const stalled = task([segment('repeat', series(0, 10_000), returned(), { constants: [10_000] })]);
  const report = executor.run(stalled, CODE);
  const messages = fetchReturn(executor, stalled)[Symbol.asyncIterator]();
  for (let count = 0; count < 40; count++) expect((await messages.next()).done).toBe(false);
  const other = await runTask(
    executor,
    taskOf('r', 1, [segment('copy', series(1, 3), returned())]),
  );
  executor.release('r');
  expect(other.values).toEqual([1, 2, 3]);
  await setTimeout(200);
  await messages.return();
  expect((await report).segments[0].steps[0].RowsProduced).toBeLessThan(5e6);
});

test('an endless morsel shares its slice, and stops when told', async () => {
  const endless = task([segment('spin', series(0, 1e6), returned())]);
  const spinning = runTask(executor, endless);
  expect((await run([segment('copy', series(1, 2), returned())])).values).toEqual([1, 2]);
  executor.stop('q', endless.stream);
  expect((await spinning).report.outcome).toBe('done');
});

test('a release ends a running stream, and a fetch whose stream never came', async () => {
  const report = executor.run(task([segment('copy', series(0, 2e9), returned())]), CODE);
  const early = fetchReturn(executor, { query: 'q', stream: -1 })[Symbol.asyncIterator]().next();
  await setTimeout(20);
  executor.release('q');
  expect((await report).outcome).toBe('done');
  expect((await early).done).toBe(true);
});

test('a fetch that waits for its stream can be aborted', async () => {
  const messages = fetchReturn(executor, { query: 'q', stream: -1 }, AbortSignal.timeout(5));
  await expect(messages[Symbol.asyncIterator]().next()).rejects.toThrow('aborted');
});

test.each([
  { code: 'throwAt', condition: 'internalError', message: /bad row/ },
  { code: 'hoard', condition: 'outOfMemory', message: /^out of memory/ },
  { code: 'crashAt', condition: 'internalError', message: /^slice \d crashed: .* status 7$/ },
])('$code fails the whole stream, and the node goes on', async ({ code, condition, message }) => {
  const { report } = await run([
    segment('spin', series(0, 1), returned()),
    segment(code, series(0, 1e6), save(1), { constants: [500_000] }),
  ]);
  expect(report).toMatchObject({
    outcome: 'failed',
    error: { condition, message: expect.stringMatching(message) },
  });
  const { values } = await run([segment('copy', series(0, 300_000), returned())]);
  expect(values.length).toBe(300_000);
});

test('a miss names its segment, and a rerun writes the buffer afresh', async () => {
  const writing = (missAt) => [
    segment('copy', series(0, 10), save(1)),
    segment('missAt', series(0, 400_000), save(1), { constants: [missAt] }),
  ];
  const missed = await run(writing(399_999));
  expect(missed.report).toEqual({ outcome: 'missed', segment: 1, cause: { kind: 'arithmetic' } });
  expect((await run(writing(-1), { release: [1] })).report.buffers[0].rows).toBe(400_010);
});

test('slices that allocate at once never get the same pages', async () => {
  const { report, values } = await run([segment('churn', series(0, 300_000), returned())]);
  expect(report.outcome).toBe('done');
  expect(values).toEqual([]);
});

test('a slice that finds the pool spent gets memory back from the caches', async () => {
  const { pool } = executor.node;
  const { reclaim } = pool;
  const cache = pool.scope();
  cache.allocate(Uint8Array, 60 << 20);
  pool.reclaim = vi.fn(() => {
    cache.release();
    return true;
  });
  const { report } = await run([segment('hoard', series(0, 30), returned())]);
  expect(pool.reclaim).toHaveBeenCalledOnce();
  pool.reclaim = reclaim;
  expect(report.outcome).toBe('done');
});

test.each([
  ['runs', 'copy', 99, 'done'],
  ['does not run if a value is out of its range', 'copy', 98, 'failed'],
  ['does not run if the stream before it fails', 'throwAt', 99, 'failed'],
])('a stream that is sent ahead %s', async (_, code, max, outcome) => {
  const first = task([segment(code, series(0, 100), save(1), { constants: [50] })]);
  const premise = { stream: first.stream, ranges: [{ buffer: 1, column: 0, min: 0, max }] };
  const [, { report, values }] = await Promise.all([
    executor.run(first, CODE),
    run([segment('copy', saved(1), returned())], { premise }),
  ]);
  expect(report.outcome).toBe(outcome);
  expect(sortedText(values)).toBe(outcome === 'done' ? countFrom(0, 100).join() : '');
});
