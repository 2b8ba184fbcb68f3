import { basename } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Check, checkFor } from '../harness/answer.ts';
import { type ClusterOptions, startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { failureOf } from '../harness/failure.ts';
import { orderKeys } from '../harness/ordering.ts';
import { queriesOn, SAMPLES, sampleTable } from './every-type.ts';
import { exportTables, openFixtures } from './fixtures.ts';
import { type Case, RESULT_FILES, readCases } from './result-file.ts';

const TYPE_CASES = SAMPLES.flatMap((sample) =>
  Object.entries(queriesOn(sample)).map(([feature, sql]) => ({
    name: `${feature} of ${sample.type}`,
    sql,
  })),
);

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

/** Declares a test for every case. They share one cluster, and each may depend on those before it. */
export function testResults(
  shape: ClusterOptions,
  settings: readonly string[] = [],
): () => TestCluster {
  const checks: Check[] = [];
  let cluster: TestCluster;

  beforeAll(async () => {
    const oracle = await openFixtures();
    for (const sample of SAMPLES) await oracle.run(sampleTable(sample));
    const views = await exportTables(oracle);
    for (const { sql } of TYPE_CASES) checks.push(await checkFor(oracle, sql));
    oracle.close();
    cluster = await startCluster(shape);
    for (const statement of [...settings, ...views]) await cluster.rows(statement);
  });
  afterAll(() => cluster?.stop());

  for (const path of RESULT_FILES) {
    for (const item of readCases(path)) {
      test(`${basename(path)}:${item.line}`, () => runCase(cluster, item));
    }
  }

  for (const [index, { name, sql }] of TYPE_CASES.entries()) {
    test(name, async () => {
      const difference = checks[index](await cluster.rows(sql));
      if (difference) expect.fail(`${sql}\n${difference}`);
    });
  }
  return () => cluster;
}
