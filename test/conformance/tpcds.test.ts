import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SHAPES, startCluster, type TestCluster } from '../harness/cluster.ts';
import { isSampled } from '../harness/sample.ts';
import { expectedAnswers } from '../tpcds/answers.ts';
import { loadTpcds, QUERY_NUMBERS } from '../tpcds/data.ts';

const scale = Number(process.env.SHOAL_TPCDS_SCALE ?? 0.1);
const tpcds = loadTpcds(scale);
const checks = await expectedAnswers(tpcds, QUERY_NUMBERS);

test('most queries have rows at this scale', () => {
  const withRows = [...checks.values()].filter((check) => check([]) !== undefined);
  expect(withRows.length).toBeGreaterThan(75);
});

describe.each(SHAPES)(`TPC-DS at scale ${scale} on $nodes x $slices`, (shape) => {
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await startCluster(shape);
    for (const view of tpcds.definitions('VIEW')) await cluster.rows(view);
  });
  afterAll(() => cluster?.stop());

  // In a sample, three nodes take a third of the queries and one node the rest.
  const turns = shape.nodes === 1 ? [1, 2] : [0];
  test.each(QUERY_NUMBERS.filter((number) => turns.some((turn) => isSampled(number, 3, turn))))(
    'query %i',
    async (number) => {
      const rows = await cluster.rows(tpcds.query(number));
      expect(checks.get(number)(rows)).toBeUndefined();
    },
  );
});
