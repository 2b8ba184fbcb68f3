import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../harness/cluster.ts';
import { tempDir } from '../harness/temp.ts';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1 });
});
afterAll(() => cluster.stop());

test('another connection, with other literals, compiles nothing', async () => {
  const sumAbove = async (bound) =>
    fetchAll(
      await cluster.connect(),
      `SELECT sum(n) FROM generate_series(1, 100) t(n) WHERE n > ${bound}`,
    );
  const first = await sumAbove(50);
  const second = await sumAbove(60);
  expect([first.rows, second.rows]).toEqual([[['3775']], [['3220']]]);
  expect(first.statistics.segmentsCompiled).toBeGreaterThan(0);
  expect(second.statistics).toMatchObject({
    segmentsCompiled: 0,
    segmentsReused: first.statistics.segmentsCompiled + first.statistics.segmentsReused,
  });
});

test('enable_code_cache = false compiles every time, on that connection alone', async () => {
  const sql = 'SELECT max(n % 7) FROM generate_series(1, 100) t(n)';
  await cluster.query(sql);
  const bypassing = await cluster.connect();
  await fetchAll(bypassing, 'SET enable_code_cache = false');
  for (let run = 0; run < 2; run++) {
    const { rows, statistics } = await fetchAll(bypassing, sql);
    expect(rows).toEqual([['6']]);
    expect(statistics.segmentsCompiled).toBeGreaterThan(0);
    expect(statistics.segmentsReused).toBe(0);
  }
  expect((await cluster.query(sql)).statistics.segmentsCompiled).toBe(0);
});

test('the next stream is compiled while the one before it runs', async () => {
  const joined = (zero) => `SELECT min(a.n - b.part) FROM generate_series(1, 100000) a(n)
    JOIN (SELECT n, 999 / (2 * n - ${zero}) AS part FROM generate_series(1, 100) b(n)) b USING (n)`;
  // The build side fails, so the stream that probes it never starts.
  await expect(cluster.query(joined(10))).rejects.toThrow('division by zero');
  const { rows, statistics } = await cluster.query(joined(11));
  expect(rows).toEqual([[`${6 - 999}`]]);
  expect(statistics).toMatchObject({ segmentsCompiled: 0, segmentsReused: 3 });
});

/** The rows of one text after each change, from the second of two runs. */
async function rowsAfter(sql, changes) {
  const session = await cluster.connect();
  const answers = [];
  for (const change of changes) {
    for (const statement of change.split(';')) await fetchAll(session, statement);
    const { rows } = await fetchAll(session, sql);
    expect((await fetchAll(session, sql)).rows).toEqual(rows);
    answers.push(rows.join(' '));
  }
  return answers;
}

test('a kept plan follows rows, transactions, definitions and the search path', async () => {
  const answers = await rowsAfter('SELECT * FROM kept ORDER BY 1', [
    'CREATE TABLE kept AS SELECT 1 AS a',
    'INSERT INTO kept VALUES (2000000000)',
    'BEGIN; DELETE FROM kept WHERE a = 1',
    'ROLLBACK',
    'ALTER TABLE kept ADD COLUMN b INTEGER',
    'CREATE SCHEMA other; CREATE VIEW other.kept AS SELECT 7; SET search_path = other',
    'CREATE OR REPLACE VIEW kept AS SELECT 8',
  ]);
  const both = '1 2000000000';
  expect(answers).toEqual(['1', both, '2000000000', both, '1, 2000000000,', '7', '8']);
});

test('a kept plan follows its files', async () => {
  const folder = tempDir();
  const write = (value, name) => `COPY (SELECT ${value} AS a) TO '${folder}/${name}.parquet'`;
  const sql = `SELECT sum(a) FROM '${folder}/*.parquet'`;
  expect(await rowsAfter(sql, [write(1, 'x'), write(2, 'x'), write(300, 'y')])).toEqual([
    '1',
    '2',
    '302',
  ]);
});

test('a kept plan follows the time zone and the user', async () => {
  const sql = "SELECT TIMESTAMPTZ '2024-01-01 23:00+00'::DATE::TEXT";
  expect(await rowsAfter(sql, ["SET timezone = 'UTC'", "SET timezone = 'Asia/Tokyo'"])).toEqual([
    '2024-01-01',
    '2024-01-02',
  ]);
  const changes = ["CREATE USER ann PASSWORD 'correct horse'", 'SET ROLE ann'];
  expect(await rowsAfter('SELECT current_user', changes)).toEqual(['admin', 'ann']);
});

test('a kept plan needs its privileges on every run', async () => {
  const changes = [
    "CREATE USER bob PASSWORD 'correct horse'; CREATE TABLE granted AS SELECT 1 AS a",
    'GRANT SELECT ON granted TO bob; SET ROLE bob',
  ];
  const sql = 'SELECT a FROM granted';
  expect(await rowsAfter(sql, changes)).toEqual(['1', '1']);
  await expect(rowsAfter(sql, ['REVOKE SELECT ON granted FROM bob; SET ROLE bob'])).rejects.toThrow(
    /permission denied/,
  );
});

test('a kept plan needs its path on every run', async () => {
  const folder = tempDir();
  const sql = `SELECT a FROM '${folder}/x.parquet'`;
  const grant = `CREATE USER cy PASSWORD 'correct horse'; GRANT READ ON PATH '${folder}/' TO cy`;
  const write = `COPY (SELECT 1 AS a) TO '${folder}/x.parquet'`;
  expect(await rowsAfter(sql, [write, `${grant}; SET ROLE cy`])).toEqual(['1', '1']);
  const revoke = `REVOKE READ ON PATH '${folder}/' FROM cy; SET ROLE cy`;
  await expect(rowsAfter(sql, [revoke])).rejects.toThrow(/permission denied/);
});

test('a kept plan draws random numbers anew', async () => {
  const draw = () => cluster.rows('SELECT random()');
  expect(await draw()).not.toEqual(await draw());
});
