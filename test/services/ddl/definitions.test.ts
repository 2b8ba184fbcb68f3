// What the result files cannot show: several connections, a restart, the clock and the files.

import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';

const data = tempDir();
let cluster: TestCluster;

async function start() {
  cluster = await startCluster({ nodes: 2, slices: 1, args: ['--data', data] });
}

async function run(...statements: string[]) {
  for (const statement of statements) await cluster.rows(statement);
}

const stateOf = async (work: Promise<unknown>) => (await failureOf(work)).sqlState;

beforeAll(start);
afterAll(() => cluster?.stop());

test.each([
  ['rising', 'k', 'k'],
  ['falling', 'k DESC', '-k'],
  ['computed', 'k % 1000, i', '(k % 1000) * 1000000 + i'],
])('CREATE TABLE %s AS ... ORDER BY %s sorts each file', async (name, order, rank) => {
  await run(`CREATE TABLE ${name} AS
    SELECT i, i * 7919 % 300007 AS k FROM range(300000) AS t(i) ORDER BY ${order}`);
  const [[location]] = await cluster.rows(
    `SELECT metadata_location FROM svv_table_info WHERE "table" = '${name}'`,
  );
  const files = join(dirname(String(location)), '../data/**/*.parquet');
  const oracle = await openOracle();
  const found = await oracle.rows(`
    SELECT count(*), count(*) FILTER (WHERE rank < before), count(DISTINCT filename) > 1 FROM (
      SELECT filename, ${rank} AS rank,
        lag(rank) OVER (PARTITION BY filename ORDER BY file_row_number) AS before
      FROM read_parquet('${files}', filename = true, file_row_number = true))`);
  oracle.close();
  expect(found).toEqual([['300000', '0', 'true']]);
});

test('only EXPLAIN ANALYZE makes the table, and parameters reach its query', async () => {
  await run('EXPLAIN CREATE TABLE shown AS SELECT 1 AS n');
  expect(await stateOf(cluster.rows('FROM shown'))).toBe('42P01');
  await cluster.rows('EXPLAIN ANALYZE CREATE TABLE shown AS SELECT $1 + 1 AS n', [{ value: '4' }]);
  expect(await cluster.rows('FROM shown')).toEqual([['5']]);
});

test('the time is that of each statement, in cached code and in a default', async () => {
  await run('CREATE TABLE stamps (n INT, made TIMESTAMPTZ DEFAULT now())');
  const insert = 'INSERT INTO stamps (n) SELECT i FROM range(3) AS t(i)';
  await run(insert);
  await setTimeout(5);
  const [[between]] = await cluster.rows('SELECT now()');
  await setTimeout(5);
  expect((await cluster.query(insert)).statistics.segmentsCompiled).toBe(0);
  expect(await cluster.rows('SELECT count(DISTINCT made) FROM stamps')).toEqual([['2']]);
  const past = 'SELECT count(s.n) FROM stamps AT (TIMESTAMP => $1) AS s';
  expect(await cluster.rows(past, [{ value: between }])).toEqual([['3']]);
});

test('an indexed key is still found after it is widened', async () => {
  await run(
    'CREATE TABLE keyed DISTKEY (k) AS SELECT i::INT AS k, i::REAL AS x FROM range(-500, 500) t(i)',
    'CREATE INDEX ON keyed (k, x)',
    'ALTER TABLE keyed ALTER k TYPE BIGINT, ALTER x TYPE DOUBLE PRECISION',
  );
  expect(await cluster.rows('SELECT x FROM keyed WHERE k = -77')).toEqual([['-77']]);
  expect(await cluster.rows('SELECT k FROM keyed WHERE x = 12')).toEqual([['12']]);
});

test("temporary tables and the search path are one connection's", async () => {
  const other = await cluster.connect();
  await run('CREATE TABLE #mine AS SELECT 1 AS n', 'SET search_path TO nowhere');
  expect(await stateOf(fetchAll(other, 'FROM #mine'))).toBe('42P01');
  await fetchAll(other, 'CREATE TABLE #mine AS SELECT 2 AS n');
  expect(await cluster.rows('SELECT n, current_schema() FROM #mine')).toEqual([['1', null]]);
  expect((await fetchAll(other, 'SELECT current_schema()')).rows).toEqual([['public']]);
  await run('RESET search_path');
});

test('a table has limits', async () => {
  const columns = (count) => Array.from({ length: count }, (_, at) => `c${at} INT`);
  await run(`CREATE TABLE widest (${columns(1600)})`);
  expect(await stateOf(cluster.rows('ALTER TABLE widest ADD more INT'))).toBe('54000');
  expect(await stateOf(cluster.rows(`CREATE TABLE ${'n'.repeat(1025)} (n INT)`))).toBe('54000');
});

test('views keep their bindings and comments over a restart', async () => {
  await run(
    'CREATE SCHEMA kept',
    'SET search_path TO kept',
    'CREATE TABLE old AS SELECT 1 AS x',
    'CREATE VIEW v AS /* é😀 */ (SELECT * FROM /* 😀 */ old) -- all of it',
    "COMMENT ON COLUMN v.x IS 'one'",
    'CREATE VIEW remarks AS SELECT remarks FROM svv_columns WHERE remarks IS NOT NULL',
    'ALTER TABLE old RENAME TO new',
    'ALTER TABLE new RENAME x TO y',
  );
  await cluster.stop();
  await start();
  expect(await cluster.rows('SELECT x, remarks FROM kept.v, kept.remarks')).toEqual([['1', 'one']]);
  expect(await stateOf(cluster.rows('DROP TABLE kept.new'))).toBe('2BP01');
  expect(await stateOf(cluster.rows('FROM #mine'))).toBe('42P01');
});
