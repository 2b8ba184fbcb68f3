import { afterAll, beforeAll, expect, test } from 'vitest';
import { INTEGER } from '../../../shared/types/sql-type.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';

let cluster: TestCluster;

const plan = async (sql: string) => (await cluster.rows(sql)).join('\n');
const affected = async (sql: string) => (await cluster.query(sql)).rowsAffected;

beforeAll(async () => {
  cluster = await startCluster({ nodes: 3, slices: 1 });
  await cluster.rows('CREATE TABLE big (k BIGINT NOT NULL, n INTEGER) DISTKEY (k) SORTKEY (k)');
  await cluster.rows('INSERT INTO big SELECT i, 0 FROM generate_series(1, 100000) g (i)');
  await cluster.rows('CREATE TABLE stage (LIKE big)');
  await cluster.rows('INSERT INTO stage VALUES (7, 1), (100001, 1)');
});
afterAll(() => cluster.stop());

const JOINING = [
  'UPDATE big SET n = stage.n FROM stage WHERE big.k = stage.k',
  'DELETE FROM big USING stage WHERE big.k = stage.k',
  `MERGE INTO big USING stage s ON big.k = s.k
   WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.n)`,
  'MERGE INTO big USING stage ON big.k = stage.k REMOVE DUPLICATES',
];

test.each(JOINING)('the join is collocated, and its keys reach the scan: %s', async (sql) => {
  const text = await plan(`EXPLAIN ${sql}`);
  expect(text).toContain('DS_DIST_NONE');
  expect(text).toContain('IN KEYS');
});

test('only EXPLAIN ANALYZE makes the change', async () => {
  await cluster.rows('CREATE TABLE explained (k INTEGER)');
  const changes = [
    ['INSERT INTO explained VALUES (1), (2)', '3'],
    ['UPDATE explained SET k = k + 10', '23'],
    ['DELETE FROM explained WHERE k = 11', '12'],
    ['DELETE FROM explained', null],
  ];
  let sum = null;
  for (const [sql, after] of changes) {
    for (const mode of ['', '(SEGMENTS)', '(CODE)']) await plan(`EXPLAIN ${mode} ${sql}`);
    expect(await cluster.rows('SELECT sum(k) FROM explained')).toEqual([[sum]]);
    await plan(`EXPLAIN ANALYZE ${sql}`);
    expect(await cluster.rows('SELECT sum(k) FROM explained')).toEqual([[after]]);
    sum = after;
  }
});

test('a long VALUES list is data, defaults and all', async () => {
  await cluster.rows(
    `CREATE TABLE long (id INTEGER IDENTITY(1, 1), k SMALLINT NOT NULL, price DECIMAL(9,2),
       ratio REAL DEFAULT random(), day DATE, name VARCHAR(12))`,
  );
  const rows = Array.from(
    { length: 30_000 },
    (_, i) => `(${i + 1}, ${i}.5, ${i % 2 ? 'DEFAULT' : 2}, '2024-01-01', 'row ${i}')`,
  );
  const sql = `INSERT INTO long (k, price, ratio, day, name) VALUES ${rows}`;
  expect(await affected(sql)).toBe(30_000);
  const checks = 'count(*), sum(price), sum((ratio < 2)::INTEGER), count(DISTINCT ratio) > 14000';
  expect(await cluster.rows(`SELECT ${checks} FROM long WHERE id = k`)).toEqual([
    ['30000', '450000000.00', '15000', 'true'],
  ]);
});

test('parameters take the types of their columns, and new values need no new code', async () => {
  await cluster.rows('CREATE TABLE params (k BIGINT NOT NULL, day DATE, name VARCHAR(5))');
  const insert = (k: bigint, day: string) =>
    cluster.query('INSERT INTO params VALUES (?, ?, ?)', [
      { value: k, type: INTEGER },
      { value: day },
      { value: 'name' },
    ]);
  await insert(1n, '2024-01-01');
  expect((await insert(2n, '2024-01-02')).statistics.segmentsCompiled).toBe(0);
  await cluster.query('UPDATE params SET day = $1 WHERE k = $2', [
    { value: '2030-05-06' },
    { value: '2' },
  ]);
  expect(await cluster.rows('SELECT k, day FROM params ORDER BY k')).toEqual([
    ['1', '2024-01-01'],
    ['2', '2030-05-06'],
  ]);
});

test('among many matches on many nodes, a row takes all its values from one', async () => {
  await cluster.rows('CREATE TABLE wide (k INTEGER, a BIGINT, b VARCHAR, c BIGINT)');
  await cluster.rows('INSERT INTO wide (k) FROM generate_series(0, 999)');
  await cluster.rows(
    `CREATE TABLE matches AS SELECT i % 1000 AS k, i, CASE WHEN i % 3 = 0 THEN i END AS third
     FROM generate_series(1, 200000) g (i)`,
  );
  const update = 'UPDATE wide SET a = i, b = i, c = third FROM matches m WHERE m.k = wide.k';
  expect(await affected(update)).toBe(1000);
  const whole = 'a % 1000 = k AND b = a::VARCHAR AND coalesce(c = a, a % 3 <> 0)';
  expect(await cluster.rows(`SELECT count(*), bool_and(${whole}) FROM wide`)).toEqual([
    ['1000', 'true'],
  ]);
});

test('MERGE evaluates a volatile source once', async () => {
  await cluster.rows(
    'CREATE TABLE drawn AS SELECT i AS k, 0 AS n FROM generate_series(1, 2000) g (i)',
  );
  const source = '(SELECT k, 1 FROM drawn WHERE random() < 0.5) s';
  const count = await affected(
    `MERGE INTO drawn USING ${source} ON drawn.k = s.k REMOVE DUPLICATES`,
  );
  expect(await cluster.rows('SELECT count(*), count(DISTINCT k), sum(n) FROM drawn')).toEqual([
    ['2000', '2000', `${count}`],
  ]);
});

test('names with schemas tell the target from a table of the same name', async () => {
  await cluster.rows('CREATE SCHEMA landing');
  await cluster.rows('CREATE TABLE item AS SELECT i AS k, 0 AS n FROM generate_series(1, 2) g (i)');
  await cluster.rows('CREATE TABLE landing.item AS SELECT 2 AS k, 5 AS n');
  const update = 'UPDATE public.item SET n = landing.item.n FROM landing.item';
  expect(await affected(`${update} WHERE public.item.k = landing.item.k`)).toBe(1);
  expect(await cluster.rows('SELECT n FROM item ORDER BY k')).toEqual([['0'], ['5']]);
});
