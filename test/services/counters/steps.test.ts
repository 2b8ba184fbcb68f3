import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { COUNTERS } from '../../../shared/task/counter-names.ts';
import { startCluster } from '../../harness/cluster.ts';
import { lastCounters, profiled } from '../../harness/counters.ts';
import { tempDir } from '../../harness/temp.ts';

const NODES = 3;
const ROWS = 30_000;
const cluster = await startCluster({ nodes: NODES, slices: 1 });
const { rows } = cluster;
afterAll(() => cluster.stop());

/** Also checks that every counter is a known one. */
async function run(sql: string) {
  const result = await profiled(cluster, sql);
  const names = [...result.steps, ...result.segments].flatMap((it) => Object.keys(it.counters));
  expect(names.filter((name) => !(name in COUNTERS))).toEqual([]);
  return result;
}

beforeAll(async () => {
  await rows(`CREATE TABLE facts DISTKEY (id) AS SELECT i AS id, i % 100 AS kind,
    sqrt(i) AS root, 'name ' || i % 500 AS name FROM generate_series(0, ${ROWS - 1}) t(i)`);
  await rows(`CREATE TABLE kinds AS SELECT i AS kind, 'name ' || i AS name
    FROM generate_series(0, 99) t(i)`);
});

test('a hash join counts both its sides, and its table on each node', async () => {
  const { of } = await run('SELECT max(k.name) FROM facts LEFT JOIN kinds k USING (kind)');
  expect(of('join')).toMatchObject([
    { BuildRows: 100 * NODES, BuildBuckets: 100 * NODES, LoadFactor: 1, ProbeRows: ROWS },
  ]);
  expect(of('join')[0].BuildTime).toBeGreaterThan(0);
  expect(of('join')[0]).not.toHaveProperty('FilterKeys');
});

test.each([
  ['kind', 100_000, 'BitmapFilters', ROWS / 10],
  ['name', 100_000, 'HashSetFilters', ROWS / 50],
  ['name', 3, 'BloomFilters', ROWS / 50],
])('a join on %s tells the filter that it pushed: %#', async (key, threshold, kind, matches) => {
  await rows(`SET dynamic_or_filter_threshold = ${threshold}`);
  const { of } = await run(
    `SELECT sum(root) FROM facts JOIN kinds k USING (${key}) WHERE k.kind % 10 = 3`,
  );
  await rows('RESET dynamic_or_filter_threshold');
  const [counters] = of('join');
  expect(counters).toMatchObject({ [kind]: 1, FilterKeys: 10, RowsProduced: matches });
  const scan = of('scan').find(({ RowsTotal }) => RowsTotal === ROWS);
  expect(counters.ProbeRows).toBe(scan.RowsReturned);
});

test('a cross join counts its left rows', async () => {
  const { of } = await run('SELECT sum(id * k.kind) FROM facts, kinds k WHERE id < 1000');
  expect(of('join')).toMatchObject([
    { LeftChildRows: 1000, BuildRows: 100 * NODES, RowsProduced: 100_000 },
  ]);
  expect(of('join')[0]).not.toHaveProperty('BuildBuckets');
});

test('an aggregation counts its groups in each phase', async () => {
  const { of } = await run('SELECT kind, sum(root) FROM facts GROUP BY kind');
  const [final, partial] = of('aggregate');
  // Every node has rows of every kind.
  expect(partial).toMatchObject({
    InputRows: ROWS,
    Groups: 100 * NODES,
    PartialReduction: 100,
    CodeTables: NODES,
    HTResize: 0,
  });
  expect(final).toMatchObject({ InputRows: 100 * NODES, Groups: 100 });
  expect(final.PartitionsCreated).toBeGreaterThanOrEqual(NODES);
  expect(final).not.toHaveProperty('PartialReduction');

  const [, many] = (await run('SELECT root, count(*) FROM facts GROUP BY root')).of('aggregate');
  expect(many).toMatchObject({ Groups: ROWS, PartialReduction: 1 });
  expect(many.HTResize).toBeGreaterThanOrEqual(NODES);
  expect(many.HashBuckets).toBeGreaterThan(ROWS);
  expect(many).not.toHaveProperty('CodeTables');
});

test('a slice gives up its table where no key comes again, and only there', async () => {
  const partialFor = async (key) => {
    const { of } = await run(
      `SELECT max(rows) FROM (SELECT count(*) AS rows FROM range(600000) t(n) GROUP BY ${key})`,
    );
    return of('aggregate').at(-1);
  };
  expect((await partialFor('n::DOUBLE')).TablesGivenUp).toBeGreaterThan(0);
  expect(await partialFor('(n % 500)::DOUBLE')).not.toHaveProperty('TablesGivenUp');
});

test('an exchange receives the bytes that were sent', async () => {
  const { of } = await run(
    'SELECT sum(n) FROM (SELECT rank() OVER (PARTITION BY root) n FROM facts)',
  );
  const [exchange] = of('exchange');
  expect(exchange).toMatchObject({ NumSentRows: ROWS, SavedBytes: 8 * ROWS });
  expect(exchange.BytesReceived).toBe(exchange.BytesSent);
  // A third stays where it is. The others are doubles.
  const stayed = exchange.LocalBytesSent / 8;
  expect(stayed / ROWS).toBeCloseTo(1 / NODES, 1);
  expect(exchange.BytesSent / (8 * (ROWS - stayed))).toBeGreaterThan(1);
  expect(exchange.BytesSent / (8 * (ROWS - stayed))).toBeLessThan(1.05);
  expect(exchange.DataArrivalWaitTime).toBeGreaterThan(exchange.FirstBatchArrivalWaitTime);
  expect(exchange.SerializeBatchTime).toBeGreaterThan(0);
});

test('a sort makes a run on each slice, and the leader gets what was sent', async () => {
  const [gather] = (await run('SELECT root FROM facts ORDER BY root')).of('gather');
  expect(gather).toMatchObject({
    NumSentRows: ROWS,
    SortDataSize: 8 * ROWS,
    InitialRunsCreated: NODES,
    BytesReceived: gather.BytesSent,
  });
  expect(gather.BytesSent / (8 * ROWS)).toBeCloseTo(1, 1);
  expect(gather).not.toHaveProperty('SpilledBytes');
});

test('a window counts its partitions, and a union the rows of its inputs', async () => {
  const { of, steps } = await run(`SELECT max(n) FROM (
    SELECT row_number() OVER (PARTITION BY name ORDER BY id) AS n FROM facts
    UNION ALL SELECT kind FROM kinds WHERE kind % 2 = 0)`);
  expect(of('window')).toMatchObject([{ WindowPartitions: 500, RowsProduced: ROWS }]);
  const union = steps.find(({ kind }) => kind === 'union');
  const inputs = union.inputs.map((id) => steps.find((step) => step.id === id).actualRows);
  expect([union.actualRows, inputs]).toEqual([ROWS + 50, [ROWS, 50]]);
});

test('a sort that spills counts its files, runs and merges', async () => {
  const count = 1_200_000;
  await rows("SET memory_limit = '8MB'");
  const { profile, of, segments } = await run(
    `SELECT sin(i) AS x FROM generate_series(1, ${count}) t(i) ORDER BY x`,
  );
  await rows('RESET memory_limit');
  const [sort] = of('gather');
  expect(sort).toMatchObject({ SortDataSize: 8 * count, SpilledBytes: profile.spilledBytes });
  expect(sort.SpilledRows).toBeGreaterThanOrEqual(count);
  expect(sort.SpilledBytes / (8 * sort.SpilledRows)).toBeCloseTo(1, 1);
  expect(sort.InitialRunsCreated).toBeGreaterThan(NODES);
  expect(sort.BlocksCreated).toBeGreaterThanOrEqual(sort.InitialRunsCreated);
  expect(sort.TotalMergesPerformed).toBeGreaterThanOrEqual(NODES);
  const { counters } = segments.find((segment) => 'MemoryLimit' in segment.counters);
  expect(counters.MemoryLimit / 8e6).toBeCloseTo(1, 0);
  expect(counters.PeakMemoryUsage).toBeGreaterThan(1e6);
  expect(counters.CumulativeAllocationBytes).toBeGreaterThan(8 * count);
  expect(counters.PeakReservation).toBe(profile.peakMemoryBytes);
  expect(counters.ReservationLimit).toBe(profile.plans[0].memory.grantBytes);
  expect(sort.TotalReadBlockTime).toBeGreaterThan(0);
});

test("a segment's slices account for its rows and its time", async () => {
  const { segments, of } = await run('SELECT sum(root) FROM facts');
  const { slices, counters } = segments.find((segment) => 'Active' in segment.counters);
  expect(of('scan')).toMatchObject([{ NumScanners: NODES }]);
  expect(slices.map(({ node }) => node).sort()).toEqual([0, 1, 2]);
  expect(slices.reduce((sum, slice) => sum + slice.rows, 0)).toBe(ROWS);
  expect(slices.reduce((sum, slice) => sum + slice.activeMs, 0)).toBeCloseTo(counters.Active, 1);
  expect(counters.RowsProduced).toBe(NODES);
  expect(counters.SliceWaitTime).toBeGreaterThan(0);
});

test('COPY TO counts the files that are then on disk', async () => {
  const folder = join(tempDir(), 'out');
  await rows(
    `COPY (SELECT id, kind % 4 AS part FROM facts) TO '${folder}' (FORMAT parquet, PARTITION_BY (part))`,
  );
  const names = readdirSync(folder, { recursive: true }).filter((it) => it.endsWith('.parquet'));
  const bytes = names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  const write = await lastCounters(cluster, 'FilesWritten');
  expect(write).toMatchObject({ NumSentRows: ROWS, FilesWritten: 4, BytesWritten: bytes });
  expect(Math.min(write.TupleConvertTime, write.ResultSendTime)).toBeGreaterThan(0);
});

test('a table sink counts the rows that it took', async () => {
  await rows('CREATE TABLE copied (id BIGINT)');
  const { of } = await run('INSERT INTO copied SELECT kind FROM kinds WHERE kind < 25');
  expect(of('write')).toMatchObject([{ NumSentRows: 25, FilesWritten: 1 }]);
});
