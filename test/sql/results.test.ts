import { basename } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RULE_NAMES } from '../../leader/optimize/optimize.ts';
import { type Check, checkFor } from '../harness/answer.ts';
import { SHAPES, startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { failureOf } from '../harness/failure.ts';
import { orderKeys } from '../harness/ordering.ts';
import { queriesOn, SAMPLES, sampleTable } from './every-type.ts';
import { exportTables, openFixtures } from './fixtures.ts';
import { type Case, RESULT_FILES, readCases } from './result-file.ts';

const RULES_OFF = {
  nodes: 2,
  slices: 2,
  rules: 'off',
  settings: [`SET disabled_optimizers = '${[...RULE_NAMES]}'`],
};
// With its rules off the suite is slow, so that run is asked for apart.
const MODES = process.env.SHOAL_RULES_OFF
  ? [RULES_OFF]
  : SHAPES.map((shape) => ({ ...shape, rules: 'on', settings: [] }));

const TYPE_CASES = SAMPLES.flatMap((sample) =>
  Object.entries(queriesOn(sample)).map(([feature, sql]) => ({
    name: `${feature} of ${sample.type}`,
    sql,
  })),
);

const checks: Check[] = [];
let views: string[];

beforeAll(async () => {
  const oracle = await openFixtures();
  for (const sample of SAMPLES) await oracle.run(sampleTable(sample));
  views = await exportTables(oracle);
  for (const { sql } of TYPE_CASES) checks.push(await checkFor(oracle, sql));
  oracle.close();
});

async function runCase(cluster: TestCluster, { sql, outcome }: Case) {
  if (outcome.kind === 'error') {
    const { sqlState, text } = await failureOf(cluster.rows(sql));
    expect(sqlState, `${sql}\n${text}`).toBe(outcome.sqlState);
    expect(text).toContain(outcome.message);
    return;
  }
  const { columns, rows } = await cluster.query(sql);
  const names = columns.map(({ name }) => name);
  if (outcome.kind === 'ok') {
    expect(names).toEqual([]);
    return;
  }
  const difference = findDifference(rows, outcome.expected, { keys: orderKeys(sql, names) });
  if (difference) expect.fail(`${sql}\n${difference}`);
}

// The clusters run side by side; on each, a case may depend on those before it.
describe.concurrent.each(MODES)('$nodes x $slices, rules $rules', ({ nodes, slices, settings }) => {
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await startCluster({ nodes, slices });
    for (const statement of [...settings, ...views]) await cluster.rows(statement);
  });
  afterAll(() => cluster?.stop());

  for (const path of RESULT_FILES) {
    for (const item of readCases(path)) {
      test.sequential(`${basename(path)}:${item.line}`, () => runCase(cluster, item));
    }
  }

  for (const [index, { name, sql }] of TYPE_CASES.entries()) {
    test.sequential(name, async () => {
      const difference = checks[index](await cluster.rows(sql));
      if (difference) expect.fail(`${sql}\n${difference}`);
    });
  }
});
