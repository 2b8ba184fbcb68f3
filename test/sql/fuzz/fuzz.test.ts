import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Check, checkFor } from '../../harness/answer.ts';
import { SHAPES, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { randomQuery } from './queries.ts';
import { Random } from './random.ts';
import { createTables } from './tables.ts';

const { SHOAL_FUZZ_SEED, SHOAL_FUZZ_ROUNDS, SHOAL_FUZZ_QUERY } = process.env;
const QUERIES_PER_ROUND = 100;

const count = (length: number, first: number) => Array.from({ length }, (_, i) => first + i);
const seeds = count(
  Number(SHOAL_FUZZ_ROUNDS ?? (SHOAL_FUZZ_SEED ? 1 : 2)),
  Number(SHOAL_FUZZ_SEED ?? 1),
);
const numbers = SHOAL_FUZZ_QUERY ? [Number(SHOAL_FUZZ_QUERY)] : count(QUERIES_PER_ROUND, 1);

const clusters: TestCluster[] = [];

beforeAll(async () => {
  for (const shape of SHAPES) clusters.push(await startCluster(shape));
});
afterAll(() => Promise.all(clusters.map((cluster) => cluster.stop())));

test.each(seeds)('random queries match DuckDB, seed %i', async (seed) => {
  const oracle = await openOracle({ threads: '1' });
  const { tables, views } = await createTables(oracle, new Random(seed));
  for (const cluster of clusters) for (const view of views) await cluster.rows(view);

  const failures: string[] = [];
  const refusals: string[] = [];
  const cases: { number: number; sql: string; check: Check }[] = [];
  for (const number of numbers) {
    const sql = randomQuery(new Random(seed, number), tables);
    try {
      cases.push({ number, sql, check: await checkFor(oracle, sql) });
    } catch (error) {
      refusals.push(`${error}`);
    }
  }
  oracle.close();

  // The clusters take the queries in turn, and run side by side.
  await Promise.all(
    SHAPES.map(async ({ nodes, slices }, shape) => {
      for (const { number, sql, check } of cases) {
        if (number % SHAPES.length !== shape) continue;
        const fault = await clusters[shape].rows(sql).then(check, String);
        const replay = `SHOAL_FUZZ_SEED=${seed} SHOAL_FUZZ_QUERY=${number}`;
        if (fault) failures.push(`${replay}, on ${nodes} x ${slices}\n${sql}\n${fault}`);
      }
    }),
  );

  if (failures.length > 0) expect.fail(failures.join('\n\n'));
  const compared = 1 - refusals.length / numbers.length;
  expect(compared, `DuckDB refused:\n${refusals.join('\n')}`).toBeGreaterThanOrEqual(0.95);
});
