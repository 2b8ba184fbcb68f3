import { afterAll, beforeAll, expect, test } from 'vitest';
import { RULE_NAMES } from '../../../leader/optimize/optimize.ts';
import { checkFor } from '../../harness/answer.ts';
import { EAGER, LOWERED, SHAPES, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { randomQuery } from './queries.ts';
import { Random } from './random.ts';
import { createTables } from './tables.ts';

const { SHOAL_FUZZ_SEED, SHOAL_FUZZ_ROUNDS, SHOAL_FUZZ_QUERY } = process.env;
const QUERIES_PER_ROUND = 300;

/** The queries take these in turn, and every fiftieth takes them all. */
const SETUPS = [
  { ...SHAPES[0], dropsRules: false, env: LOWERED },
  { ...SHAPES[1], dropsRules: false, env: EAGER },
  { ...SHAPES[0], dropsRules: true, env: EAGER },
];

const count = (length: number, first: number) => Array.from({ length }, (_, i) => first + i);
const seeds = count(Number(SHOAL_FUZZ_ROUNDS ?? 1), Number(SHOAL_FUZZ_SEED ?? 1));
const numbers = SHOAL_FUZZ_QUERY?.split(',').map(Number) ?? count(QUERIES_PER_ROUND, 1);

const clusters: TestCluster[] = [];

beforeAll(async () => {
  clusters.push(...(await Promise.all(SETUPS.map(startCluster))));
});
afterAll(() => Promise.all(clusters.map((cluster) => cluster.stop())));

/** All the optional rules, or about half of them. */
function someRules(random: Random): string {
  const share = random.pick([0.5, 1]);
  return RULE_NAMES.filter(() => random.chance(share)).join();
}

test.for(seeds)('random queries match DuckDB, seed %i', async (seed, { annotate }) => {
  const oracle = await openOracle({ threads: '1' });
  const { tables, views } = await createTables(oracle, new Random(seed));

  const failures: string[] = [];
  const refusals: string[] = [];
  // DuckDB answers one query after another, while the clusters follow it side by side.
  let previous: Promise<unknown> = Promise.resolve();
  const cases = numbers.map((number) => {
    const sql = randomQuery(new Random(seed, number), tables);
    const check = previous
      .then(() => checkFor(oracle, sql))
      .catch((error) => void refusals.push(`query ${number}: ${error}`));
    previous = check;
    return { number, sql, check };
  });

  await Promise.all(
    SETUPS.map(async ({ nodes, slices, dropsRules }, turn) => {
      const cluster = clusters[turn];
      for (const view of views) await cluster.rows(view);
      for (const { number, sql, check: answered } of cases) {
        const check = (number % SETUPS.length === turn || number % 50 === 0) && (await answered);
        if (!check) continue;
        const rules = dropsRules ? someRules(new Random(seed, number, 'rules')) : '';
        if (rules) await cluster.rows(`SET disabled_optimizers = '${rules}'`);
        const fault = await cluster.rows(sql).then(check, String);
        const replay = `SHOAL_FUZZ_SEED=${seed} SHOAL_FUZZ_QUERY=${number}`;
        const setup = `${nodes} x ${slices}${rules && ` without ${rules}`}`;
        if (fault) failures.push(`${replay}, on ${setup}\n${sql}\n${fault}`);
      }
    }),
  );
  oracle.close();

  if (failures.length > 0) expect.fail(failures.join('\n\n'));
  const compared = 1 - refusals.length / numbers.length;
  await annotate(`${numbers.length - refusals.length} queries compared`);
  expect(compared, `DuckDB refused:\n${refusals.join('\n')}`).toBeGreaterThanOrEqual(0.95);
});
