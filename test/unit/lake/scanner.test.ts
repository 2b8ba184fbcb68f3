import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { seriesSource } from '../../../leader/plan/series-source.ts';
import { FileSources } from '../../../leader/sources/file-sources.ts';
import { BIGINT, decimal } from '../../../shared/types/sql-type.ts';
import { falsifyStatistics } from '../../harness/false-statistics.ts';
import { freeAccess, MIB, open, oracle, specOf, TestNode, write } from './in-process-scan.ts';

const QUERY = "SELECT n, nullif('v' || n % 5, 'v0') s FROM range(20480) t(n)";
const writeGroups = () => write(QUERY, 'ROW_GROUP_SIZE 2048');
const expected = JSON.stringify(await oracle.rows(QUERY));
const spec = specOf(await open(await writeGroups()));

async function readAll(node, request = {}) {
  const { rows, counters } = await node.read(spec, request);
  expect(JSON.stringify(rows) === expected).toBe(true);
  return counters;
}

describe('the column cache', () => {
  test('gives a second scan all its morsels at once, without reads', async () => {
    const node = new TestNode();
    expect(await readAll(node)).toMatchObject({ RawRowsRead: 20480, ReadRequests: 1 + 20 });
    expect(await readAll(node)).toEqual({
      RawRowsRead: 20480,
      CachedColumnChunks: 20,
      CachedBytes: expect.any(Number),
      CachedPagesNum: expect.any(Number),
      NumSegmentTotal: 10,
      NumSegmentFiltered: 0,
    });
    const morsels = await node.open(spec).next();
    expect(morsels.map((morsel) => morsel.wantsReceipt)).toEqual(Array(10).fill(false));
  });

  test('is neither filled nor read when it is off', async () => {
    const node = new TestNode();
    await readAll(node, { useColumnCache: false, useFooterCache: false });
    expect(node.pool.usedBytes()).toBe(0);
    await readAll(node);
    expect(await readAll(node, { useColumnCache: false })).toMatchObject({ ReadRequests: 20 });
  });

  test('stays in bounds, and still serves part of a scan that is larger', async () => {
    const node = new TestNode({ cacheBytes: MIB / 8 });
    await readAll(node);
    expect((await readAll(node)).CachedColumnChunks).toBeGreaterThan(0);
    expect(node.pool.usedBytes()).toBeLessThanOrEqual(MIB / 8);
  });

  test('gives way, except for what a scan is using', async () => {
    const node = new TestNode();
    await readAll(node);
    const held = node.pool.usedBytes();
    const scan = node.open(spec);
    expect(node.scanner.evict(Infinity)).toBe(0);
    await scan.close();
    expect(node.scanner.evict(Infinity)).toBe(held);
    expect(node.pool.usedBytes()).toBe(0);
  });

  test('keeps one copy when scans race', async () => {
    const [alone, shared] = [new TestNode(), new TestNode()];
    await Promise.all([readAll(alone), readAll(shared), readAll(shared), readAll(shared)]);
    expect(shared.pool.usedBytes()).toBe(alone.pool.usedBytes());
  });

  test('does not outlive a version of the file', async () => {
    const node = new TestNode();
    const path = await write('SELECT unnest([1, 2]) x');
    await node.read(specOf(await open(path)));
    writeFileSync(path, readFileSync(await write('SELECT unnest([2, 1]) x')));
    expect((await node.read(specOf(await open(path)))).rows).toEqual([['2'], ['1']]);
  });
});

describe('reading ahead', () => {
  test('stops while no morsel is done, and a close frees everything', async () => {
    const node = new TestNode();
    const access = freeAccess();
    const scan = node.open(spec, { access });
    const morsels = [];
    while (morsels.length < 8) morsels.push(...(await scan.next()));
    const stalled = scan.next();
    await scan.close();
    expect(await stalled).toBeUndefined();
    // The footer, and two columns of eight row groups.
    expect(access.counters.ReadRequests).toBe(1 + 16);
    expect(node.pool.usedBytes()).toBe(0);
  });

  test.each([
    ['is gone', (path) => rmSync(path), /does not exist on a compute node/],
    ['has changed', (path) => writeFileSync(path, 'other'), /changed while the query was running/],
  ])('says so if a file %s since planning', async (_, change, message) => {
    const node = new TestNode();
    const path = await write('SELECT 1 x');
    const planned = specOf(await open(path));
    await node.read(planned, { useColumnCache: false });
    change(path);
    await expect(node.read(planned)).rejects.toThrow(message);
    await expect(new TestNode().read(planned)).rejects.toThrow(path);
    expect(node.pool.usedBytes()).toBe(0);
  });
});

describe('false statistics', () => {
  test('in the last row group are a miss once', async () => {
    const [node, sources] = [new TestNode(), new FileSources()];
    const path = await writeGroups();
    falsifyStatistics(path, 'n', { max: 20000 });
    const source = await open(path, { sources });
    await expect(node.read(specOf(source))).rejects.toMatchObject({
      cause: { kind: 'statistics', path },
    });
    source.distrust(path);
    for (const wiser of [source, await open(path, { sources })]) {
      expect(JSON.stringify((await node.read(specOf(wiser))).rows) === expected).toBe(true);
    }
  });

  test.each([
    ['1, 256', { max: 1 }],
    ['1, 4294967297', { max: 1 }],
    ['1, 9007199254740993', { max: 9007199254740991n }],
    ['1, -9007199254740993', { min: -9007199254740992n }],
    ['1, NULL', { nullCount: 0 }],
  ])('over %s are a miss', async (values, claim) => {
    const node = new TestNode();
    const path = await write(`SELECT unnest([${values}])::BIGINT x`);
    falsifyStatistics(path, 'x', claim);
    await expect(node.read(specOf(await open(path)))).rejects.toMatchObject({ name: 'Miss' });
    expect(node.pool.usedBytes()).toBe(0);
  });

  test('are a miss for a cached column too', async () => {
    const node = new TestNode();
    await readAll(node);
    const [n, s] = spec.columns;
    for (const column of [
      { ...n, range: { min: 0n, max: 20478n } },
      { ...s, shape: { ...s.shape, nullable: false } },
    ]) {
      await expect(node.read({ ...spec, columns: [column] })).rejects.toMatchObject({
        name: 'Miss',
      });
    }
  });
});

describe('a series', () => {
  test.each([
    [1n, 1n, 0],
    [-100n, 7n, 20],
    [70_000n, -1n, 70_000],
    [2n ** 40n, 3n, 5],
    [-(2n ** 53n) + 1n, 2n ** 54n - 3n, 2],
    [2n ** 62n + 5n, -(2n ** 31n + 1n), 9],
    [-(10n ** 30n), 10n ** 29n + 1n, 20],
  ])('counts from %s by %s, %i times', async (start, step, count) => {
    const { rows } = await new TestNode().read(
      specOf(seriesSource(decimal(38, 0), start, step, count)),
    );
    const values = Array.from({ length: count }, (_, i) => start + step * BigInt(i));
    expect(
      rows
        .map(([text]) => BigInt(text))
        .sort()
        .join(),
    ).toBe(values.sort().join());
  });

  test('of a trillion rows has few splits, and makes its morsels on demand', async () => {
    const vast = specOf(seriesSource(BIGINT, 1n, 1n, 1e12));
    expect(vast.splits.length).toBeLessThanOrEqual(256);
    expect(vast.splits.reduce((rows, split) => rows + split.rows, 0)).toBe(1e12);
    expect(await new TestNode().open(vast).next()).toHaveLength(8);
  });
});
