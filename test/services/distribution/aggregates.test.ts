import { afterAll, beforeAll, expect, test } from 'vitest';
import { EAGER, startCluster, type TestCluster } from '../../harness/cluster.ts';

const KEYS = 600_000;
const REPEATS = 10;
const ROWS = KEYS * REPEATS;

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 2, slices: 1, env: EAGER });
  // Each key comes once in every stretch of KEYS rows, and so a slice seldom meets it again.
  await cluster.query(`CREATE TABLE scattered AS
    SELECT i::BIGINT * 7919 % ${KEYS} AS k, i FROM generate_series(0, ${ROWS - 1}) AS g(i)`);
});
afterAll(() => cluster.stop());

const GROUPS = `(SELECT k, count(*) AS n, sum(i) AS total, max(i) - min(i) AS span
  FROM scattered GROUP BY k) AS groups`;

test('a node merges its own groups before an exchange, if many keys each come many times', async () => {
  const sql = `SELECT count(*), min(n), max(n), sum(total), min(span), max(span) FROM ${GROUPS}`;
  const span = ROWS - KEYS;
  expect(await cluster.rows(sql)).toEqual([
    [KEYS, REPEATS, REPEATS, (ROWS * (ROWS - 1)) / 2, span, span].map(String),
  ]);
  const plan = (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
  const [, exchanged] = /Distribute .*actual rows=(\d+)/.exec(plan);
  expect(Number(exchanged)).toBeLessThanOrEqual(2 * KEYS);
});

test('a misjudged join above such groups gets each of them once', async () => {
  const sql = `SELECT count(*), sum(n) FROM ${GROUPS}
    JOIN (SELECT i FROM scattered WHERE i % 1000 + i % 2 = 0) AS few ON few.i = k`;
  expect(await cluster.rows(sql)).toEqual([[KEYS / 1000, (KEYS / 1000) * REPEATS].map(String)]);
});
