import { textRows } from '../../leader/client/rows.ts';
import type { QueryStatistics } from '../../leader/session/session.ts';
import { type ClusterOptions, startCluster } from '../harness/cluster.ts';
import type { Row } from '../harness/compare.ts';
import type { Tpc } from '../tpc/data.ts';

export const THREADS = 2;

export interface ShoalRun {
  readonly ms: number;
  readonly rows: Row[];
  readonly statistics: QueryStatistics;
}

export type Shoal = Awaited<ReturnType<typeof startShoal>>;

/** With views of a benchmark's files, or else empty. The clock stops at the last Arrow batch. */
export async function startShoal(
  tpc?: Pick<Tpc, 'definitions'>,
  shape: ClusterOptions = { nodes: 1, slices: THREADS },
) {
  const env = { ...shape.env, SHOAL_CHECK_PLANS: undefined };
  const cluster = await startCluster({ ...shape, env });
  const connection = await cluster.connect();

  async function run(sql: string): Promise<ShoalRun> {
    const start = performance.now();
    const result = await connection.query(sql);
    const batches = [];
    for await (const batch of result.batches) batches.push(batch);
    const ms = performance.now() - start;
    const rows: Row[] = [];
    for await (const row of textRows({ columns: result.columns, batches })) rows.push(row);
    return { ms, rows, statistics: result.statistics() };
  }

  for (const view of tpc?.definitions('VIEW') ?? []) await run(view);
  return { run, pid: cluster.pid, stop: cluster.stop };
}
