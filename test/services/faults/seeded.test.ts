import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { Rig } from './rig.ts';
import { STRIKES } from './strikes.ts';
import { loadFacts, PHASES, runTrial } from './trial.ts';

const seed = Number(process.env.SHOAL_FUZZ_SEED ?? 1);
const count = Number(process.env.SHOAL_FAULTS ?? 5);
const [kinds, phases] = [Object.keys(STRIKES), Object.keys(PHASES)];
// Five and four have no common factor, so any twenty in a row have each kind in each phase.
const plans = Array.from({ length: count }, (_, at) => ({
  seed,
  id: at + 1,
  kind: kinds[at % kinds.length],
  phase: phases[(at + seed) % phases.length],
}));

const rig = new Rig();
const outcomes: Record<string, Record<string, number>> = {};
let oracle: Oracle;

beforeAll(async () => {
  [oracle] = await Promise.all([openOracle(), rig.start()]);
  await loadFacts(rig, oracle);
});
afterAll(async () => {
  if (process.env.SHOAL_FAULTS) console.table(outcomes);
  oracle?.close();
  await rig.stop();
});

// A hang meets the test's time limit.
test.each(plans)('fault $id of seed $seed: $kind during $phase', async (plan) => {
  const outcome = await runTrial(rig, oracle, plan);
  const cell = `${plan.kind} during ${plan.phase}`;
  outcomes[cell] = { ...outcomes[cell], [outcome]: (outcomes[cell]?.[outcome] ?? 0) + 1 };
});

test('the same trial passes with retries, and fails without', async () => {
  const plan = { seed, id: 0, kind: 'SIGKILL', phase: 'exchange', statement: 'sorted groups' };
  expect(await runTrial(rig, oracle, plan)).toBe('run again');
  await expect(
    runTrial(rig, oracle, { ...plan, settings: ['SET query_retries = 0'] }),
  ).rejects.toThrow('a read failed before its first row');
});
