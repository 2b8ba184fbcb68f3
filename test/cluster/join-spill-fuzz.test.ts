// Random joins of every kind over skewed keys, with every table built a few rows at a time.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { analyze } from '../harness/counters.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { tempDir } from '../harness/temp.ts';
import { Random } from '../sql/fuzz/random.ts';

const { SHOAL_FUZZ_SEED = 1, SHOAL_FUZZ_ROUNDS = 1 } = process.env;
const seeds = Array.from({ length: +SHOAL_FUZZ_ROUNDS }, (_, at) => +SHOAL_FUZZ_SEED + at);

/** Each makes a key of `h`, a random number. */
const SKEWS = ['h % 400', 'h % 5', '7', 'CASE WHEN h % 3 > 0 THEN 7 ELSE h % 199 END'];
const ORDERS = ['', 'choose-build-sides', 'order-joins,choose-build-sides,push-join-keys'];

const MATCHES = [
  'a.k = b.k',
  'a.s = b.s',
  'a.k = b.k AND a.v % 2 = b.v % 2',
  'a.k = b.k AND a.v < b.v - 60',
  'a.k IS NOT DISTINCT FROM b.k AND a.v = b.v',
  'a.k + 1 = b.k',
  'a.v > b.v + 90',
];

/** Each gives the columns `id`, `k`, `s` and `v`, so that it can be a side of another. */
const JOINS: readonly ((a: string, b: string, on: string) => string)[] = [
  ...['INNER', 'LEFT', 'RIGHT', 'FULL'].map(
    (kind) => (a: string, b: string, on: string) =>
      `SELECT a.id, coalesce(b.k, a.k) AS k, b.s, a.v FROM ${a} a ${kind} JOIN ${b} b ON ${on}`,
  ),
  (a, b, on) => `SELECT * FROM ${a} a WHERE EXISTS (SELECT 1 FROM ${b} b WHERE ${on})`,
  (a, b, on) => `SELECT * FROM ${a} a WHERE NOT EXISTS (SELECT 1 FROM ${b} b WHERE ${on})`,
  (a, b, on) => `SELECT id, k, s, EXISTS (SELECT 1 FROM ${b} b WHERE ${on})::INT AS v FROM ${a} a`,
  (a, b) => `SELECT id, k, s, (k IN (SELECT k FROM ${b} b))::INT AS v FROM ${a} a`,
  (a, b) => `SELECT * FROM ${a} a WHERE v NOT IN (SELECT k FROM ${b} b WHERE b.s = a.s)`,
  (a) => `SELECT id, k, s, (SELECT v FROM t0 b WHERE b.id = a.k AND b.v > 9) AS v FROM ${a} a`,
];

let clusters: TestCluster[];

beforeAll(async () => {
  const shapes = [
    { nodes: 1, slices: 2 },
    { nodes: 2, slices: 1 },
  ];
  const env = { SHOAL_FORCE_SPILL: '1' };
  clusters = await Promise.all(shapes.map((shape) => startCluster({ ...shape, env })));
});
afterAll(() => Promise.all(clusters.map((cluster) => cluster.stop())));

async function createTables(oracle: Oracle, random: Random): Promise<string[]> {
  const folder = tempDir();
  const sizes = [random.between(100, 300), random.between(100, 300), 30, random.below(2), 2500];
  for (const [at, rows] of sizes.entries()) {
    const key = `CASE WHEN h % 23 >= ${random.pick([0, 1, 9])} THEN ${random.pick(SKEWS)} END`;
    for (const part of [0, 1]) {
      await oracle.run(`COPY (
        SELECT i::INT AS id, (${key})::INT AS k, 'key ' || k AS s, (h / 1000 % 100)::INT AS v
        FROM (SELECT i, (hash(i, ${random.below(1e6)}) >> 8)::BIGINT AS h FROM range(${rows}) t(i))
        WHERE i % 2 = ${part}) TO '${join(folder, `t${at}-${part}.parquet`)}'`);
    }
    const view = `CREATE OR REPLACE VIEW t${at} AS SELECT * FROM '${join(folder, `t${at}-*.parquet`)}'`;
    await Promise.all([oracle.run(view), ...clusters.map((cluster) => cluster.query(view))]);
  }
  return sizes.map((_, at) => `t${at}`);
}

function randomQuery(random: Random, shape: (typeof JOINS)[number], tables: string[]): string {
  const small = () => random.pick(tables.slice(0, -1));
  const [a, b] = random.shuffled([small(), random.pick(tables)]);
  const left = random.chance(0.2) ? `(SELECT * FROM ${a} UNION ALL SELECT * FROM t2)` : a;
  const once = shape(left, b, random.pick(MATCHES));
  const [c, d] = random.shuffled([`(${once})`, 't2']);
  const twice = random.pick(JOINS)(c, d, 'a.id = b.id');
  const rows = random.chance(0.4) ? twice : once;
  const total = 'count(*), count(s), sum(id), sum(v), sum(id * k)';
  return random.pick([
    `SELECT ${total} FROM (${rows}) j`,
    `SELECT k, ${total} FROM (${rows}) j GROUP BY k`,
    `SELECT * FROM (${rows}) j WHERE (coalesce(id, 0) + coalesce(v, 0)) % 16 = 0`,
  ]);
}

test.for(seeds)('joins in passes match DuckDB, seed %i', async (seed) => {
  const oracle = await openOracle({ threads: '1' });
  const random = new Random('joins', seed);
  const tables = await createTables(oracle, random);
  for (const shape of [...JOINS, ...JOINS, ...JOINS]) {
    const sql = randomQuery(random, shape, tables);
    const cluster = random.pick(clusters);
    const off = random.pick(ORDERS);
    await cluster.query(`SET disabled_optimizers = '${off}'`);
    const [check, rows] = await Promise.all([checkFor(oracle, sql), cluster.rows(sql)]);
    expect(check(rows), `${sql}\nwithout '${off}'`).toBeUndefined();
  }
  oracle.close();
});

test('the smallest join runs in passes here, and one key in blocks', async () => {
  const sql = 'SELECT count(*) FROM range(90) a(i) FULL JOIN range(90) b(j) ON i / 99 = j / 99';
  const { sum } = await analyze(clusters[0], sql);
  expect(Math.min(sum('passes'), sum('blocks'), sum('buckets split'))).toBeGreaterThan(0);
});
