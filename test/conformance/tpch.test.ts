import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { SHAPES, startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { sample } from '../harness/sample.ts';
import { loadTpch, QUERY_NUMBERS } from '../tpch/data.ts';
import { withOtherLiterals } from '../tpch/variants.ts';

// Large enough that every query has rows, and `lineitem` has row groups for every node.
const scale = Number(process.env.SHOAL_TPCH_SCALE ?? 0.1);
const tpch = loadTpch(scale);
let oracle: Oracle;

beforeAll(async () => {
  oracle = await openOracle();
  for (const view of tpch.definitions('VIEW')) await oracle.run(view);
  return () => oracle.close();
});

describe.each(SHAPES)(`TPC-H at scale ${scale} on $nodes x $slices`, (shape) => {
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await startCluster(shape);
    for (const view of tpch.definitions('VIEW')) await cluster.rows(view);
  });
  afterAll(() => cluster?.stop());

  const numbers = sample(QUERY_NUMBERS, SHAPES.length, SHAPES.indexOf(shape));
  test.each(numbers)('query %i, cold and then cached with other literals', async (number) => {
    const original = tpch.query(number);
    for (const sql of [original, withOtherLiterals(number, original)]) {
      const check = await checkFor(oracle, sql);
      const rows = await cluster.rows(sql);
      expect(check(rows)).toBeUndefined();
      if (sql === original) expect(rows).not.toHaveLength(0);
    }
  });
});
