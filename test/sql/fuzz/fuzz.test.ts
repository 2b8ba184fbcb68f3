import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Check, checkFor } from '../../harness/answer.ts';
import { SHAPES, startCluster, type TestCluster } from '../../harness/cluster.ts';
import type { Row } from '../../harness/compare.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { randomQuery } from './queries.ts';
import { Random } from './random.ts';
import { createTables } from './tables.ts';

const { SHOAL_FUZZ_SEED, SHOAL_FUZZ_ROUNDS, SHOAL_FUZZ_QUERY } = process.env;
const QUERIES_PER_ROUND = 100;

const count = (length: number, first: number) => Array.from({ length }, (_, i) => first + i);
const seeds = count(
  Number(SHOAL_FUZZ_ROUNDS ?? (SHOAL_FUZZ_SEED ? 1 : 3)),
  Number(SHOAL_FUZZ_SEED ?? 1),
);
const numbers = SHOAL_FUZZ_QUERY ? [Number(SHOAL_FUZZ_QUERY)] : count(QUERIES_PER_ROUND, 1);

const clusters: TestCluster[] = [];

beforeAll(async () => {
  for (const shape of SHAPES) clusters.push(await startCluster(shape));
});
afterAll(() => Promise.all(clusters.map((cluster) => cluster.stop())));

async function faultOf(answer: Promise<Row[]>, check: Check) {
  try {
    return check(await answer);
  } catch (error) {
    return String(error);
  }
}

test.each(seeds)('random queries match DuckDB, seed %i', async (seed) => {
  const oracle = await openOracle({ threads: '1' });
  const { tables, views } = await createTables(oracle, new Random(seed));
  for (const cluster of clusters) for (const view of views) await cluster.rows(view);

  const failures: string[] = [];
  const refusals: string[] = [];
  for (const number of numbers) {
    const sql = randomQuery(new Random(seed, number), tables);
    const check = await checkFor(oracle, sql).catch((error) => void refusals.push(`${error}`));
    if (!check) continue;
    const faults = await Promise.all(clusters.map((cluster) => faultOf(cluster.rows(sql), check)));
    const failed = faults.findIndex(Boolean);
    if (failed < 0) continue;
    const { nodes, slices } = SHAPES[failed];
    const replay = `SHOAL_FUZZ_SEED=${seed} SHOAL_FUZZ_QUERY=${number}`;
    failures.push(`${replay}, on ${nodes} x ${slices}\n${sql}\n${faults[failed]}`);
  }
  oracle.close();

  if (failures.length > 0) expect.fail(failures.join('\n\n'));
  const compared = 1 - refusals.length / numbers.length;
  expect(compared, `DuckDB refused:\n${refusals.join('\n')}`).toBeGreaterThanOrEqual(0.95);
});
