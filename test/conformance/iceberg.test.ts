// Tables that Spark, Flink, pyiceberg and others wrote. All have moved since, so every query here
// allows moved paths, and none can reach the buckets that some of them record.

import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isNested } from '../../shared/types/sql-type.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteName, quoteText } from '../harness/lake.ts';
import { readWithPyiceberg } from '../harness/pyiceberg.ts';

if (!process.env.SHOAL_CORPUS) throw new Error('SHOAL_CORPUS must name the folder of the corpus');
const FOLDER = join(process.env.SHOAL_CORPUS, 'iceberg');
const TABLES = globSync('**/metadata', { cwd: FOLDER, onlyDirectories: true })
  .map((path) => path.replace(/\/metadata\/?$/, ''))
  .sort();

const BUNNY_COLUMNS = [
  'Breed Name',
  'Average Weight',
  'Fur Length',
  'Lifespan',
  'Origin Country',
  'Ear Type',
  'Temperament',
  'Popularity Rank',
];

const nameOf = (table) => table.split('/').at(-1);
const filesOf = (table, glob = '**/*.parquet') => quoteText(join(FOLDER, table, 'data', glob));
const scanOf = (table, options = '') =>
  `iceberg_scan(${quoteText(join(FOLDER, table))}, allow_moved_paths = true${options})`;
const events = (click, purchase) =>
  `FROM (VALUES (${click}, 12345, 'click'), (${purchase}, 67890, 'purchase')) t(partition_col, user_id, event_type)`;
const people = (ids) =>
  `SELECT id, chr(96 + id) AS name, DATE '2024-12-31' + id AS bir FROM (SELECT unnest(${ids}) AS id)`;

/** For DuckDB, the rows of the tables that pyiceberg cannot read here, worked out from the spec. */
const BY_THE_SPEC = {
  t: () => "FROM (VALUES (1, 'a'), (3, 'c')) t(id, val)",
  mytable: () => people('[4, 5]'),
  mytable_partitioned: () => people('[1, 4, 5]'),
  legacy_v1: (table) => `FROM read_parquet(${filesOf(table)}, hive_partitioning = false)`,
  partition_fixed_length_binary: () => events("'hello world'::BLOB", "'fixed value'::BLOB"),
  partition_time: () => events("TIME '12:34:56'", "TIME '08:21:09'"),
  partition_timestamp: () =>
    events('make_timestamp(1684161045000000)', 'make_timestamp(1692695720000000)'),
  lineitem_iceberg: (table) => `FROM ${filesOf(table, '00000-5-*.parquet')}`,
  bunnies: (table) =>
    `FROM ${filesOf(table, '00000-1-6cd7611f-*.parquet')} t(${BUNNY_COLUMNS.map(quoteName)})`,
  rename_column: (table) =>
    `FROM read_parquet(${filesOf(table)}, hive_partitioning = false) t(id, name, event_date)`,
};

/** pyiceberg gives NULL for a partition value that Python takes for false. */
const FALSE_PARTITIONS = { partition_bool: 'false', partition_decimal_bigint: '0' };

function corrected(table: string, file: string): string {
  const value = FALSE_PARTITIONS[nameOf(table)];
  const change = value ? `REPLACE (coalesce(partition_col, ${value}) AS partition_col)` : '';
  return `SELECT * ${change} FROM '${file}'`;
}

let cluster: TestCluster;
let oracle: Oracle;
const expected = new Map<string, string>();
beforeAll(async () => {
  const readable = TABLES.filter((table) => !(nameOf(table) in BY_THE_SPEC));
  const newest = (table) =>
    globSync('metadata/*.json', { cwd: join(FOLDER, table), absolute: true })
      .sort()
      .at(-1) ?? '';
  const scans = readable.map((table) => ({ location: newest(table) }));
  const exported = readWithPyiceberg(scans, join(FOLDER, 'duckdb-iceberg'));
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 2, slices: 1 }), openOracle()]);
  for (const [at, file] of (await exported).entries())
    expected.set(readable[at], corrected(readable[at], file));
});
afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

test('the corpus is whole', () => expect(TABLES).toHaveLength(28));

test.each(TABLES)('%s', async (table) => {
  const truth = `(${expected.get(table) ?? BY_THE_SPEC[nameOf(table)](table)})`;
  async function check(query: (from: string) => string) {
    const rows = await cluster.rows(query(scanOf(table)));
    expect(findDifference(rows, await oracle.query(query(truth))), query(table)).toBeUndefined();
  }
  const { columns } = await cluster.query(`SELECT * FROM ${scanOf(table)} LIMIT 0`);
  // DuckDB renames a column that differs from another only by case.
  const { names } = await oracle.query(`FROM ${truth} LIMIT 0`);
  expect(columns.map(({ name }) => name)).toEqual(names.map((name) => name.replace(/_1$/, '')));
  await check((from) => `SELECT * FROM ${from}`);
  await check((from) => `SELECT count(*) FROM ${from}`);

  for (const [at, { name, type }] of columns.entries()) {
    if (isNested(type) || name !== names[at]) continue;
    const column = quoteName(name);
    const [[least]] = await oracle.rows(`SELECT min(${column})::VARCHAR FROM ${truth}`);
    const literal = least === null ? 'NULL' : quoteText(least);
    for (const filter of ['IS NULL', `= ${literal}`, `> ${literal}`]) {
      await check((from) => `SELECT count(*) FROM ${from} WHERE ${column} ${filter}`);
    }
  }
});

test('TPC-H Q6 gives the published answer', async () => {
  const table = TABLES.find((each) => nameOf(each) === 'lineitem_iceberg');
  const rows = await cluster.rows(`SELECT sum(l_extendedprice * l_discount) FROM ${scanOf(table)}
    WHERE l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01'
      AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24`);
  expect(rows).toEqual([['1077536.9101']]);
});

test('a position delete still finds its file after the move', async () => {
  const breeds = (id) =>
    cluster.rows(`SELECT "Breed Name" FROM ${scanOf('icebird/bunnies', `, snapshot_id = ${id}`)}`);
  const [before, after] = [await breeds('7505300640432048841'), await breeds('469881615898633426')];
  expect(before).toHaveLength(21);
  expect(after).toEqual(before.filter(([breed]) => breed !== 'Holland Lop'));
});
