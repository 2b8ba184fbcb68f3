import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTwins, type Twins } from './twins.ts';

const visits = (first: number, last: number) => `SELECT i AS id, 'page ' || i % 500 AS page,
  CASE WHEN i % 10 < 8 THEN 'home' ELSE 'c' || i % 50 END AS country
  FROM generate_series(${first}, ${last}) t(i)`;
const GROUPS = 'SELECT page FROM visits GROUP BY page';

let db: Twins;

beforeAll(async () => {
  db = await startTwins();
  await db.create('visits', 'DISTKEY (id)', visits(1, 300));
  await db.onBoth(`INSERT INTO visits ${visits(301, 20_000)}`);
});
afterAll(() => db.stop());

/** The optimiser's estimate of a query's rows, over DuckDB's count of them. */
async function errorOf(sql: string): Promise<number> {
  const [[top]] = await db.rows(`EXPLAIN ${sql}`);
  return Number(/rows=(\d+)/.exec(top)[1]) / (await db.oracle.rows(sql)).length;
}

async function expectClose(sql: string) {
  // A filter's share is rounded to a power of two.
  expect(Math.abs(Math.log2(await errorOf(sql))), sql).toBeLessThan(0.6);
}

test.each([
  ['distinct counts', GROUPS],
  ['ranges', 'SELECT id FROM visits WHERE id > 19000'],
  ['common values', "SELECT id FROM visits WHERE country = 'home'"],
])('the writes of all nodes give the optimiser %s', (_, sql) => expectClose(sql));

test('ANALYZE forgets deleted rows, and its work outlives the leader', async () => {
  await db.onBoth('DELETE FROM visits WHERE id % 500 >= 50');
  expect(await errorOf(GROUPS)).toBeGreaterThan(5);
  await db.rows('ANALYZE visits');
  await db.restart(1);
  await expectClose(GROUPS);
});
