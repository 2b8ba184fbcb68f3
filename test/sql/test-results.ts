import { basename } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Check, checkFor } from '../harness/answer.ts';
import { type ClusterOptions, startCluster, type TestCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { failureOf } from '../harness/failure.ts';
import { orderKeys } from '../harness/ordering.ts';
import { isSampled, sample } from '../harness/sample.ts';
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

const isQuery = ({ sql }: Case) => /^\(*(SELECT|WITH|VALUES|FROM)\b/i.test(sql);

/**
 * A case may depend on those before it. So a file that is mostly about state is in a sample whole or not
 * at all, and any other keeps all its statements that are not queries.
 */
function sampleOf(cases: readonly Case[], file: number, parts: number, turn: number): Case[] {
  const isAboutState =
    cases.filter(isQuery).length <= cases.length / 2 ||
    cases.some(({ sql }) => /^BEGIN\b/i.test(sql));
  return cases.filter((item, index) =>
    isAboutState ? isSampled(file, parts, turn) : !isQuery(item) || isSampled(index, parts, turn),
  );
}

interface Rerun {
  readonly settings?: readonly string[];
  readonly takes?: (item: Case) => boolean;
  /** As `sample` takes them. */
  readonly parts?: number;
  readonly turn?: number;
}

/** Declares a test for each case. They share one cluster. */
export function testResults(
  shape: ClusterOptions,
  { settings = [], takes = () => true, parts = 1, turn = 0 }: Rerun = {},
): () => TestCluster {
  const typeCases = sample(TYPE_CASES, parts, turn);
  const checks: Check[] = [];
  let cluster: TestCluster;

  beforeAll(async () => {
    const oracle = await openFixtures();
    for (const sample of SAMPLES) await oracle.run(sampleTable(sample));
    const views = await exportTables(oracle);
    for (const { sql } of typeCases) checks.push(await checkFor(oracle, sql));
    oracle.close();
    cluster = await startCluster(shape);
    for (const statement of [...settings, ...views]) await cluster.rows(statement);
  });
  afterAll(() => cluster?.stop());

  for (const [file, path] of RESULT_FILES.entries()) {
    for (const item of sampleOf(readCases(path).filter(takes), file, parts, turn)) {
      test(`${basename(path)}:${item.line}`, () => runCase(cluster, item));
    }
  }

  for (const [index, { name, sql }] of typeCases.entries()) {
    test(name, async () => {
      const difference = checks[index](await cluster.rows(sql));
      if (difference) expect.fail(`${sql}\n${difference}`);
    });
  }
  return () => cluster;
}
