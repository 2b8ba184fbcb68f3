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

/** Runs a statement for its profile. `of` gives the counters of its steps of one kind, from the top. */
export async function profiled(cluster: TestCluster, sql: string) {
  const [[json]] = await cluster.rows(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`);
  const profile = JSON.parse(json);
  const steps = profile.plans.flatMap((plan) => plan.steps);
  const segments = profile.plans.flatMap((plan) => plan.segments);
  const of = (kind: string) => steps.filter((step) => step.kind === kind).map((it) => it.counters);
  const total = (name: string) => steps.reduce((sum, it) => sum + (it.counters[name] ?? 0), 0);
  return { profile, steps, segments, of, total };
}

/** For a statement that EXPLAIN cannot take: of the last one's steps, the counters that have `name`. */
export async function lastCounters(cluster: TestCluster, name: string) {
  const steps = await cluster.rows(
    'SELECT counters FROM sys_query_detail WHERE query_id = pg_last_query_id()',
  );
  return steps.map(([json]) => JSON.parse(json)).find((counters) => name in counters);
}
