import { expect } from 'vitest';
import { checkFor } from '../../harness/answer.ts';
import { startCluster } from '../../harness/cluster.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { tempDir } from '../../harness/temp.ts';

export type Twins = Awaited<ReturnType<typeof startTwins>>;

/** A cluster of three nodes and DuckDB, to hold the same tables. */
export async function startTwins() {
  const args = ['--data', tempDir()];
  let [oracle, cluster] = await Promise.all([
    openOracle(),
    startCluster({ nodes: 3, slices: 1, args }),
  ]);
  const rows = (sql: string) => cluster.rows(sql);

  async function profile(sql: string) {
    const text = (await rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
    const figures = (name: string) =>
      [...text.matchAll(new RegExp(`${name}: (\\d+)`, 'g'))].map(([, count]) => Number(count));
    const joins = text.match(/DS_[A-Z_]+/g) ?? [];
    return { text, figures, joins, exchanges: figures('bytes received').some(Boolean) };
  }

  return {
    oracle,
    rows,
    profile,
    async create(name: string, layout: string, query: string) {
      await oracle.run(`CREATE OR REPLACE TABLE ${name} AS ${query}`);
      await rows(`CREATE OR REPLACE TABLE ${name} ${layout} AS ${query}`);
    },
    async onBoth(sql: string) {
      await oracle.run(sql);
      await rows(sql);
    },
    /** Expects DuckDB's rows, and tells how they were found. */
    async verified(sql: string) {
      const check = await checkFor(oracle, sql);
      expect(check(await rows(sql)), sql).toBeUndefined();
      return profile(sql);
    },
    async restart(nodes: number) {
      await cluster.stop();
      cluster = await startCluster({ nodes, slices: 1, args });
    },
    stop() {
      oracle.close();
      return cluster.stop();
    },
  };
}
