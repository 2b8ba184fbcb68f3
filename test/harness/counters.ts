import type { TestCluster } from './cluster.ts';

/** Runs a query under EXPLAIN ANALYZE. `sum` adds up a figure over all the steps that show it. */
export async function analyze(cluster: TestCluster, sql: string) {
  const text = (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
  const sum = (label: string) =>
    [...text.matchAll(new RegExp(`\\b${label}: (\\d+)`, 'g'))].reduce(
      (total, [, count]) => total + Number(count),
      0,
    );
  return { text, sum };
}
