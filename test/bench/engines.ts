import { textRows } from '../../leader/client/rows.ts';
import type { QueryStatistics } from '../../leader/session/session.ts';
import { type ClusterOptions, startCluster } from '../harness/cluster.ts';
import type { Row } from '../harness/compare.ts';
import { openOracle } from '../harness/duckdb.ts';
import type { Tpc } from '../tpc/data.ts';

export const THREADS = 2;

export interface ShoalRun {
  readonly ms: number;
  readonly rows: Row[];
  readonly statistics: QueryStatistics;
}

export type Shoal = Awaited<ReturnType<typeof startShoal>>;

// Each engine's clock stops when the client holds the whole result in that engine's columnar form.

/** With views of a benchmark's files, or else empty. */
export async function startShoal(tpc?: Tpc, shape: ClusterOptions = { nodes: 1, slices: THREADS }) {
  const env = { SHOAL_CHECK_PLANS: undefined };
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

/** DuckDB on views of the Parquet files, or on its own tables in memory. */
export async function startDuckDb(tpc: Tpc, kind: 'VIEW' | 'TABLE') {
  const database = await openOracle({ threads: `${THREADS}` });
  for (const definition of tpc.definitions(kind)) await database.run(definition);
  return {
    async time(sql: string): Promise<number> {
      const start = performance.now();
      await database.run(sql);
      return performance.now() - start;
    },
    stop: database.close,
  };
}
