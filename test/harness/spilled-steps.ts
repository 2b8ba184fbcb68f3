import type { TestCluster } from './cluster.ts';

/** Runs a statement under EXPLAIN ANALYZE, and gives the lines of the steps that spilled. */
export async function spilledSteps(cluster: TestCluster, sql: string): Promise<string> {
  const lines = (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).map(String);
  let step = '';
  return lines
    .flatMap((line) => {
      if (/rows=\d+\)/.test(line)) step = line;
      return line.includes('bytes spilled') ? step : [];
    })
    .join('\n');
}
