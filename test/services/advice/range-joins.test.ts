import { afterAll, beforeAll, expect, test } from 'vitest';
import { EAGER, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';

let cluster: TestCluster;
let oracle: Oracle;

/** Each makes a value of its type from a whole number. */
const TYPES = {
  integer: (n) => n,
  wide: (n) => `(${n})::BIGINT + 9007199254740000`,
  decimal: (n) => `((${n}) * 0.07)::DECIMAL(30, 2)`,
  float: (n) =>
    `CASE ${n} WHEN 400 THEN 'NaN' WHEN -30 THEN '-Infinity' ELSE (${n})::DOUBLE / 7 END`,
  day: (n) => `DATE '1969-06-01' + (${n})`,
  moment: (n) => `TIMESTAMP '2024-02-28' + (${n}) * INTERVAL '7 hours'`,
};
const columns = (suffix, n, types = Object.keys(TYPES)) =>
  types.map((type) => `${TYPES[type](n)} AS ${type}_${suffix}`).join();

beforeAll(async () => {
  [cluster, oracle] = await Promise.all([
    startCluster({ nodes: 2, slices: 1, env: EAGER }),
    openOracle(),
  ]);
  // The ranges are empty, reversed, NULL, narrow and wide, and reach past the points at both ends.
  const tables = [
    `CREATE TABLE points AS SELECT id, ${columns('at', 'n')}
     FROM (SELECT i AS id, nullif(i * 7 % 300, 14)::INTEGER AS n FROM generate_series(1, 500) g(i)) p`,
    `CREATE TABLE ranges AS SELECT id AS range_id, ${columns('low', 'n')}, ${columns('high', 'm')}
     FROM (SELECT i AS id, nullif(i * 5 - 35, 50)::INTEGER AS n,
             (CASE WHEN i % 20 = 0 THEN 400 ELSE i * 5 - 37 + i % 9 END)::INTEGER AS m
           FROM generate_series(1, 80) g(i)) r`,
  ];
  for (const sql of tables) await Promise.all([cluster.rows(sql), oracle.run(sql)]);
});

afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

const within = (type) => `${type}_at BETWEEN ${type}_low AND ${type}_high`;
const pairs = (join) => `SELECT id, range_id FROM points ${join} ORDER BY 1, 2`;

test.each([
  ...Object.keys(TYPES).map((type) => pairs(`JOIN ranges ON ${within(type)}`)),
  pairs(
    'LEFT JOIN ranges ON integer_high > integer_at AND integer_low < integer_at AND id <> range_id',
  ),
  pairs('JOIN ranges ON integer_at BETWEEN decimal_low AND decimal_high'),
  `SELECT id FROM points WHERE NOT EXISTS (SELECT 1 FROM ranges WHERE range_id % 20 > 0 AND ${within('day')}) ORDER BY 1`,
  `SELECT id, EXISTS (SELECT 1 FROM ranges WHERE ${within('moment')}) FROM points ORDER BY 1`,
])('bins keep the rows of %s', async (sql) => {
  const expected = await oracle.rows(sql);
  expect(expected.length).toBeGreaterThan(20);
  for (const bins of [1, 37, 1000]) {
    await cluster.rows(`SET range_join_bins = ${bins}`);
    expect(await cluster.rows(sql)).toEqual(expected);
  }
  expect((await cluster.rows(`EXPLAIN ${sql}`)).join('\n')).not.toContain('Nested Loop');
});

test('the number of bins has a limit', async () => {
  await expect(cluster.rows('SET range_join_bins = 10001')).rejects.toThrow('from 0 to 10000');
});
