import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parquetWriteFile } from 'hyparquet-writer';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { COLUMNS, GROUP_ROWS, ROWS, writeEvents } from '../../cluster/skipping/events.ts';
import { filterQuery, joinQuery, topQuery } from '../../cluster/skipping/random-queries.ts';
import { startCluster } from '../../harness/cluster.ts';
import { lastCounters, profiled } from '../../harness/counters.ts';
import { failureOf } from '../../harness/failure.ts';
import { startProxy, startServer } from '../../harness/proxy.ts';
import { tempDir } from '../../harness/temp.ts';
import { Random } from '../../sql/fuzz/random.ts';

const ROUNDS = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);
const SKIPPING = ['KeyRange', 'Stats', 'BloomFilter', 'Dict', 'BitmapIndex', 'Del'].map(
  (stage) => `Rows${stage}Filtered`,
);
const FILTERING = ['RowsVectorPredFiltered', 'RowsPushedCondFiltered'];

const files = `'${writeEvents()}/*/*.parquet'`;
const cluster = await startCluster({ nodes: 3, slices: 1 });
const { rows } = cluster;
afterAll(() => cluster.stop());

const sum = (counters, names) => names.reduce((total, name) => total + (counters[name] ?? 0), 0);

/** The counters of the scan of the largest table. Its funnel must add up. */
async function scanOf(sql: string) {
  const scans = (await profiled(cluster, sql)).of('scan');
  for (const scan of scans) {
    const context = `${sql}\n${JSON.stringify(scan)}`;
    expect(sum(scan, [...SKIPPING, 'RowsNotReached', 'RawRowsRead']), context).toBe(scan.RowsTotal);
    expect(sum(scan, [...FILTERING, 'RowsReturned']), context).toBe(scan.RawRowsRead);
    expect(Math.min(...Object.values(scan)), context).toBeGreaterThanOrEqual(0);
  }
  return scans.toSorted((a, b) => b.RowsTotal - a.RowsTotal)[0];
}

/** The stages that dropped any rows, and the rows that were left. */
function funnelOf(scan) {
  const stages = [...SKIPPING, 'RowsNotReached', ...FILTERING].filter((name) => scan[name] > 0);
  return Object.fromEntries([...stages, 'RowsReturned'].map((name) => [name, scan[name]]));
}

beforeAll(async () => {
  await rows(`CREATE TABLE sorted SORTKEY (id) AS SELECT * FROM ${files}`);
  await rows(`CREATE TABLE indexed DISTKEY (id) AS SELECT * FROM ${files} WHERE false`);
  await rows('CREATE INDEX by_tag ON indexed (tag) USING BITMAP');
  await rows('CREATE INDEX by_code ON indexed (code) USING BLOOM');
  await rows(`INSERT INTO indexed SELECT * FROM ${files}`);
  await rows('DELETE FROM indexed WHERE id % 40 = 0');
  await rows('CREATE TABLE few AS SELECT 2000 + 20 * i AS k FROM generate_series(0, 99) t(i)');
});

beforeEach(async () => {
  await rows('SET enable_external_file_cache = false');
  await rows('RESET dynamic_or_filter_threshold');
});

describe('a row is counted by the first stage that drops it:', () => {
  const code = COLUMNS.code[1](5001);
  test.each([
    [files, 'part = 1', { RowsStatsFiltered: 12_000, RowsReturned: 6000 }, [1, 3]],
    [files, 'id >= 14000', { RowsStatsFiltered: 14_000, RowsReturned: 4000 }, [1, 2]],
    [files, 'id % 3 = 0', { RowsVectorPredFiltered: 12_000, RowsReturned: 6000 }, [3, 9]],
    [
      files,
      `code = ${code}`,
      { RowsBloomFilterFiltered: 16_000, RowsVectorPredFiltered: 1999, RowsReturned: 1 },
      [1, 1],
    ],
    [
      files,
      "tag = 'm4'",
      { RowsDictFiltered: 16_000, RowsVectorPredFiltered: 1500, RowsReturned: 500 },
      [1, 1],
    ],
  ])('of Parquet files, case %#', async (from, where, funnel, [FilesRead, RowGroupsRead]) => {
    const scan = await scanOf(`SELECT max(note), max(word) FROM ${from} WHERE ${where}`);
    expect(funnelOf(scan)).toEqual(funnel);
    expect(scan).toMatchObject({ FilesRead, FilesTotal: 3, RowGroupsRead, RowGroupsTotal: 9 });
    expect(scan).toMatchObject({ RowsTotal: ROWS, ColumnsRead: 3, ColumnsTotal: 9 });
  });

  test.each([
    ['sorted WHERE id BETWEEN 100 AND 149', { RowsKeyRangeFiltered: ROWS - 50, RowsReturned: 50 }],
    ['indexed', { RowsDelFiltered: ROWS / 40, RowsReturned: ROWS - ROWS / 40 }],
    // Every fourth row has this tag, and every tenth of those is deleted.
    [
      "indexed WHERE tag = 'a'",
      { RowsBitmapIndexFiltered: 13_500, RowsDelFiltered: 450, RowsReturned: 4050 },
    ],
  ])('of the table %s, cached or not', async (from, funnel) => {
    for (const isCached of [false, true, true]) {
      await rows(`SET enable_external_file_cache = ${isCached}`);
      expect(funnelOf(await scanOf(`SELECT max(note) FROM ${from}`))).toEqual(funnel);
    }
  });

  test("a join's keys rule out row groups, and then single rows", async () => {
    const scan = await scanOf(`SELECT max(note) FROM ${files} JOIN few ON id = k`);
    expect(funnelOf(scan)).toEqual({
      RowsStatsFiltered: ROWS - GROUP_ROWS,
      RowsPushedCondFiltered: GROUP_ROWS - 100,
      RowsReturned: 100,
    });
    expect(scan).toMatchObject({ NumSegmentTotal: 9, NumSegmentFiltered: 8, FilesRead: 1 });
    expect(scan).not.toHaveProperty('RowsVectorPredFiltered');
  });

  test('once, though the filter ran first on its own columns and then again', async () => {
    const scan = await scanOf(`SELECT max(note) FROM ${files} WHERE id % 1000 = 7`);
    expect(funnelOf(scan)).toEqual({ RowsVectorPredFiltered: ROWS - 18, RowsReturned: 18 });
    expect(scan.RowsLazySkipped).toBeGreaterThan(ROWS / 2);
    expect(scan.RowsLazySkipped + scan.RowsRead).toBe(ROWS);
    for (const timer of ['PredColumnReadTime', 'VectorPredEvalTime', 'LazyReadTime'])
      expect(scan[timer], timer).toBeGreaterThan(0);
  });

  test('a Top-N bound rules out row groups that are yet to be read', async () => {
    await rows('SET read_ahead_depth = 0');
    const scan = await scanOf(`SELECT note FROM ${files} ORDER BY id LIMIT 3`);
    await rows('RESET read_ahead_depth');
    // Each node must read one before it has a bound.
    expect(scan.RowsStatsFiltered).toBeGreaterThanOrEqual(ROWS - 3 * GROUP_ROWS);
    expect(scan.RowGroupsRead).toBeLessThanOrEqual(3);
  });

  test.each([
    ['DESC', [1_000_002, 1_000_001, 1_000_000]],
    ['ASC', [0, 1, 2]],
  ])('and, %s, the stretches of a row group that have no contender', async (order, keys) => {
    const where = join(tempDir(), 'scattered.parquet');
    // The modulus is prime, so each key occurs once, and every row group spans nearly all.
    const scattered =
      'SELECT i * 7919 % 1000003 AS k FROM generate_series(1::bigint, 1000003) t(i)';
    await rows(`COPY (${scattered}) TO '${where}'`);
    const sql = `SELECT k FROM '${where}' ORDER BY k ${order} LIMIT 3`;
    expect(await rows(sql)).toEqual(keys.map((key) => [`${key}`]));
    const scan = await scanOf(sql);
    const inSkippedGroups = (scan.RowGroupsTotal - scan.RowGroupsRead) * 122_880;
    expect(scan.RowsStatsFiltered).toBeGreaterThan(inSkippedGroups);
    expect(scan.RowsStatsFiltered + scan.RowsRead).toBe(1_000_003);
  });

  test("a Top-N starts with the leading row group of a table's file", async () => {
    const where = join(tempDir(), 'rising.parquet');
    await rows(`COPY (SELECT i FROM generate_series(1, 1500000) t(i)) TO '${where}'`);
    await rows(`CREATE TABLE rising DISTSTYLE EVEN SORTKEY (i) AS SELECT * FROM '${where}'`);
    await rows('SET read_ahead_depth = 0');
    const scan = await scanOf('SELECT i FROM rising ORDER BY i DESC LIMIT 3');
    await rows('RESET read_ahead_depth');
    // The row groups of a file that the bound skips unopened are not counted, so this goes by rows.
    expect(scan.RowsTotal).toBe(1_500_000);
    expect(scan.RowGroupsRead).toBeLessThanOrEqual(3);
  });

  test("a table's file that nodes share counts once", async () => {
    const where = join(tempDir(), 'one.parquet');
    await rows(`COPY (SELECT i FROM generate_series(1, 300000) t(i)) TO '${where}'`);
    await rows(`CREATE TABLE large DISTSTYLE EVEN SORTKEY (i) AS SELECT * FROM '${where}'`);
    const scan = await scanOf('SELECT sum(i) FROM large WHERE i > 10');
    expect(funnelOf(scan)).toEqual({ RowsKeyRangeFiltered: 10, RowsReturned: 299_990 });
    expect(scan.FilesRead).toBe(scan.FilesTotal);
    expect(scan.RowGroupsTotal).toBeGreaterThan(scan.FilesTotal);
  });

  test('a LIMIT leaves rows that nothing has judged', async () => {
    const scan = await scanOf('SELECT i FROM generate_series(1, 1000000000) t(i) LIMIT 5');
    expect(scan.RowsTotal).toBe(1e9);
    expect(scan.RowsNotReached).toBeGreaterThan(0.9e9);
    expect(scan.RowsReturned).toBeGreaterThanOrEqual(5);
  });
});

test.each([files, 'sorted', 'indexed'])(
  'the funnel adds up in random queries of %#',
  async (from) => {
    await rows(`CREATE OR REPLACE VIEW events AS SELECT * FROM ${from}`);
    for (let seed = 0; seed < 15 * ROUNDS; seed++) {
      const random = new Random('funnel', seed);
      await rows(`SET enable_external_file_cache = ${random.chance(0.5)}`);
      await rows(`SET dynamic_or_filter_threshold = ${random.pick([3, 1000])}`);
      const sql = [filterQuery, joinQuery, topQuery][seed % 3](random);
      const scan = await scanOf(sql);
      // The optimiser may see that no row can match.
      if (!scan) continue;
      expect(scan.RowsTotal, sql).toBe(ROWS);
      if (!/LIMIT/.test(sql)) expect(scan, sql).not.toHaveProperty('RowsNotReached');
    }
  },
);

test('a query that fails keeps what it had counted', async () => {
  const sql = 'SELECT sum(1 / (i - 5000)) FROM generate_series(1, 6000) t(i) WHERE i % 2 = 0';
  expect((await failureOf(rows(sql))).sqlState).toBe('22012');
  const scan = await lastCounters(cluster, 'RowsTotal');
  expect(scan.RowsTotal).toBe(6000);
  expect(scan.RowsReturned).toBeGreaterThanOrEqual(2500);
});

describe('through a counting proxy', async () => {
  const folder = tempDir();
  const csv = `n,word\n${Array.from({ length: 5000 }, (_, n) => `${n},w${n}\n`).join('')}`;
  writeFileSync(join(folder, 'words.csv'), csv);
  writeFileSync(join(folder, 'words.csv.gz'), gzipSync(csv));
  const column = (name, length) => {
    const data = Float64Array.from({ length }, (_, row) => Math.sin(row + name.length));
    return { name, type: 'DOUBLE', data };
  };
  for (const [name, length] of [
    ['small', 20_000],
    ['large', 200_000],
  ]) {
    const columnData = ['a', 'bb'].map((each) => column(each, length));
    parquetWriteFile({
      filename: join(folder, `${name}.parquet`),
      columnData,
      rowGroupSize: length / 4,
    });
  }
  const site = await startServer(({ url, headers }, reply) => {
    const body = readFileSync(join(folder, url));
    const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(headers.range ?? 'bytes=0-');
    const start = from === '' ? Math.max(0, body.length - Number(to)) : Number(from);
    const end = from === '' || to === '' ? body.length : Math.min(body.length, Number(to) + 1);
    const range = `bytes ${start}-${end - 1}/${body.length}`;
    reply.writeHead(206, { etag: '"1"', 'content-range': range }).end(body.subarray(start, end));
  });
  const proxy = await startProxy(site.port);
  afterAll(() => Promise.all([proxy.stop(), site.stop()]));

  /** A plain EXPLAIN makes the leader's own requests, and so tells them from the nodes'. */
  async function watched(sql: string) {
    await rows(`EXPLAIN ${sql}`);
    proxy.reset();
    await rows(`EXPLAIN ${sql}`);
    const [requests, bytes] = [proxy.requests(), proxy.bytes()];
    proxy.reset();
    const scan = await scanOf(sql);
    const seen = { ReadRequests: proxy.requests() - requests, BytesRead: proxy.bytes() - bytes };
    return { scan, seen };
  }

  test.each([
    ['large.parquet', 'sum(a)', { RowsTotal: 200_000, RowGroupsTotal: 4, RowGroupsRead: 4 }],
    ['small.parquet', 'sum(a)', { RowsTotal: 20_000, RowGroupsTotal: 4, RowGroupsRead: 4 }],
    ['words.csv', 'max(word)', { RowsTotal: 5000, UncompressedBytesRead: csv.length }],
    ['words.csv.gz', 'max(word)', { RowsTotal: 5000, UncompressedBytesRead: csv.length }],
  ])('requests and bytes are those that pass for %s', async (name, call, known) => {
    const { scan, seen } = await watched(`SELECT ${call} FROM '${proxy.url}/${name}'`);
    expect(seen.ReadRequests).toBeGreaterThan(0);
    expect(scan).toMatchObject({ ...seen, ...known, FilesRead: 1 });
    expect(scan).not.toHaveProperty('CachedColumnChunks');
  });

  test('the timers include the time that the storage took', async () => {
    proxy.delayMs = 30;
    const scan = await scanOf(`SELECT sum(a) FROM '${proxy.url}/large.parquet'`);
    proxy.delayMs = 0;
    for (const timer of ['IOTimer', 'IOWaitTime', 'ScanWallTime'])
      expect(scan[timer], timer).toBeGreaterThan(25);
  });

  test('decoding is timed, and the rates follow from the wall time', async () => {
    const scan = await scanOf(`SELECT sum(a) FROM '${proxy.url}/large.parquet'`);
    expect(scan.ReaderInitTime).toBeGreaterThan(0);
    expect(scan.DecompressorTimer).toBeGreaterThan(0);
    expect(scan.OutputColumnTime).toBeGreaterThanOrEqual(scan.DecompressorTimer);
    const seconds = scan.ScanWallTime / 1000;
    expect((scan.RowsReturnedRate * seconds) / 200_000).toBeCloseTo(1, 2);
    expect((scan.TotalReadThroughput * seconds) / scan.BytesRead).toBeCloseTo(1, 2);
    // Or earlier tests would have left its indexes in the cache.
    await rows('SET enable_object_cache = false');
    const indexed = await scanOf("SELECT max(note) FROM indexed WHERE tag = 'a'");
    await rows('RESET enable_object_cache');
    expect(indexed.BitmapIndexFilterTimer).toBeGreaterThan(0);
    expect(indexed.IndexBytesRead).toBeGreaterThan(0);
  });

  test('cache hits are counted apart', async () => {
    await rows('SET enable_external_file_cache = true');
    const sql = `SELECT sum(bb) FROM '${proxy.url}/large.parquet'`;
    const { scan: cold } = await watched(sql);
    expect(cold).toMatchObject({ CachedBytes: 0, BlockSeekCount: 4 });
    // One of two columns of the same size.
    const share = cold.CompressedBytesRead / statSync(join(folder, 'large.parquet')).size;
    expect(share).toBeCloseTo(0.5, 1);
    const { scan: warm, seen } = await watched(sql);
    expect(seen).toEqual({ ReadRequests: 0, BytesRead: 0 });
    expect(warm).not.toHaveProperty('BytesRead');
    expect(warm).toMatchObject({
      CachedColumnChunks: 4,
      CachedBytes: cold.CompressedBytesRead,
      CachedPagesNum: cold.TotalPagesNum,
    });
  });
});
