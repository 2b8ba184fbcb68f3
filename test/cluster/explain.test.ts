import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { openOracle } from '../harness/duckdb.ts';
import { failureOf } from '../harness/failure.ts';
import { exportTable } from '../harness/lake.ts';
import { tempDir } from '../harness/temp.ts';

const SMALL_JOIN = 'SELECT name, count(*) FROM facts JOIN kinds USING (kind) GROUP BY name';

let cluster: TestCluster;

beforeAll(async () => {
  const oracle = await openOracle();
  const events = tempDir();
  // Seven years of twelve months, with ten events in each.
  await oracle.run(`
    COPY (SELECT i AS id, 2018 + i / 120 AS year, 1 + i / 10 % 12 AS month FROM range(840) AS t(i))
      TO '${events}' (FORMAT parquet, PARTITION_BY (year, month));
    CREATE TABLE facts AS SELECT i AS id, i * 7 % 300000 AS other, i % 5 AS kind
      FROM range(300000) AS t(i);
    CREATE TABLE kinds AS SELECT i AS kind, 'kind ' || i AS name FROM range(5) AS t(i)`);
  cluster = await startCluster({ nodes: 3, slices: 1 });
  await cluster.rows(`CREATE VIEW events AS SELECT * FROM '${events}/**/*.parquet'`);
  for (const table of ['facts', 'kinds']) await cluster.rows(await exportTable(oracle, table));
  oracle.close();
});
afterAll(() => cluster?.stop());

async function explain(statement: string): Promise<string> {
  const { columns, rows } = await cluster.query(`EXPLAIN ${statement}`);
  expect(columns.map(({ name }) => name)).toEqual(['QUERY PLAN']);
  return rows.join('\n');
}

const labelsOf = async (sql: string) => (await explain(sql)).match(/DS_\w+/g);

test.each([
  ['year >= 2023 OR (year = 2022 AND month >= 6)', 31],
  // As text, '10' to '12' would sort before '7'.
  ['month >= 7', 42],
  ['year = 2020 AND month IN (1, 12)', 2],
  ['year * 12 + month > 2024 * 12 + 9', 3],
  ['id >= 0', 84],
])('WHERE %s reads %i of 84 files', async (condition, files) => {
  const sql = `SELECT count(id) FROM events WHERE ${condition}`;
  expect(await cluster.rows(sql)).toEqual([[`${files * 10}`]]);
  expect(await explain(`ANALYZE ${sql}`)).toContain(`files: ${files}/84`);
});

test('a small side is broadcast, whichever side it is written on', async () => {
  expect(await labelsOf(SMALL_JOIN)).toEqual(['DS_BCAST_INNER']);
  expect(await labelsOf('SELECT * FROM kinds JOIN facts USING (kind)')).toEqual(['DS_BCAST_INNER']);
});

test('two large sides are both redistributed', async () => {
  const sql =
    'SELECT count(*), sum(l.kind * r.kind) FROM facts AS l JOIN facts AS r ON l.id = r.other';
  expect(await labelsOf(sql)).toEqual(['DS_DIST_BOTH']);
  // Kinds 0 to 4 meet kinds 0, 2, 4, 1 and 3.
  expect(await cluster.rows(sql)).toEqual([['300000', `${60_000 * (2 + 8 + 3 + 12)}`]]);
});

test('sides that are already partitioned by the key do not move', async () => {
  const grouped = (key: string) => `(SELECT ${key} AS k, count(*) AS n FROM facts GROUP BY ${key})`;
  const sql = `SELECT sum(l.n + r.n) FROM ${grouped('id')} AS l JOIN ${grouped('other')} AS r USING (k)`;
  expect(await labelsOf(sql)).toEqual(['DS_DIST_NONE']);
  expect(await cluster.rows(sql)).toEqual([['600000']]);
});

test('EXPLAIN shows estimates and runs nothing', async () => {
  const sql = 'SELECT 1 / kind FROM facts';
  expect(await explain(sql)).toMatch(/rows=300000/);
  expect((await failureOf(explain(`ANALYZE ${sql}`))).sqlState).toBe('22012');
});

test('EXPLAIN (SEGMENTS) shows streams, segments and steps', async () => {
  const text = await explain(`(SEGMENTS) ${SMALL_JOIN}`);
  expect(text.match(/stream \d/gi)?.length).toBeGreaterThanOrEqual(2);
  expect(text.match(/segment \d/gi)?.length).toBeGreaterThanOrEqual(3);
  for (const step of ['scan', 'bcast', 'hjoin', 'aggr', 'return']) expect(text).toContain(step);
});

test('groups that stay on their node are merged in the stream that saves them', async () => {
  const alone = await startCluster({ nodes: 1, slices: 2 });
  onTestFinished(alone.stop);
  const grouped = 'SELECT i % 3 AS k, count(*) AS n FROM generate_series(1, 7) AS g(i) GROUP BY k';
  const regrouped = `SELECT n, count(*) FROM (${grouped}) GROUP BY n ORDER BY n`;
  const streamsOn = async ({ rows }: TestCluster, sql: string) =>
    (await rows(`EXPLAIN ANALYZE ${sql}`)).filter(([line]) => line?.startsWith('Stream')).length;
  expect(await alone.rows(regrouped)).toEqual([
    ['2', '2'],
    ['3', '1'],
  ]);
  expect(await streamsOn(alone, regrouped)).toBe(1);
  expect(await streamsOn(cluster, regrouped)).toBe(3);
  // Unsorted rows leave as they come, and a rerun would have to find them in the same order.
  expect(await streamsOn(alone, grouped)).toBe(2);
});

test('EXPLAIN (CODE) shows source that holds none of the literals', async () => {
  const code = await explain("(CODE) SELECT name || 'needle' FROM kinds WHERE kind + 424242 > 0");
  const source = code.split('\n').filter((line) => !line.trimStart().startsWith('//'));
  expect(source.join('\n')).toMatch(/\bopen = function\b/);
  expect(source.join('\n')).not.toMatch(/needle|424242/);
});

test('EXPLAIN ANALYZE shows rows, times, and whether code was compiled or reused', async () => {
  const sql = 'ANALYZE SELECT max(other - id) FROM facts WHERE id % 1000 = kind';
  const [first, second] = [await explain(sql), await explain(sql)];
  expect(first).toMatch(/actual rows=1500\b/);
  expect(first).toMatch(/\d ?ms/);
  const origins = (text: string) =>
    new Set(text.match(/^ +(compiled|reused)\b/gm)?.map((word) => word.trim()));
  expect(origins(first)).toContain('compiled');
  expect(origins(second)).toEqual(new Set(['reused']));
});

test('joins that would build the same table share one', async () => {
  const arm = (key: string, least: number) =>
    `SELECT max(name) FROM facts JOIN kinds ON ${key} = kinds.kind WHERE kinds.kind > ${least}`;
  const scansOf = async (sql: string) =>
    (await explain(`ANALYZE ${sql}`)).match(/-> Scan .*\(rows=5, actual rows=\d/g)?.length;
  expect(await scansOf(`${arm('id', 1)} UNION ALL ${arm('other', 1)}`)).toBe(1);
  expect(await scansOf(`${arm('id', 1)} UNION ALL ${arm('other', 2)}`)).toBe(2);
});
