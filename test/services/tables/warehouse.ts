import { join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { fetchAll, startCluster } from '../../harness/cluster.ts';
import { tempDir } from '../../harness/temp.ts';

export type TestWarehouse = Awaited<ReturnType<typeof startWarehouse>>;

/** A cluster on a folder that the test can look into. */
export async function startWarehouse(data = tempDir()) {
  const cluster = await startCluster({ nodes: 1, slices: 2, args: ['--data', data] });

  /** Runs statements in order in one new session, and gives the rows of the last. */
  async function session() {
    const connection = await cluster.connect();
    return async (...statements: string[]) => {
      for (const sql of statements.slice(0, -1)) await fetchAll(connection, sql);
      return (await fetchAll(connection, statements[statements.length - 1])).rows;
    };
  }
  const run = await session();
  const keepingNothing = await session();
  await keepingNothing("SET snapshot_retention = '0'");

  async function location(table: string) {
    const rows = await run(
      `SELECT metadata_location FROM svv_table_info WHERE "table" = '${table}'`,
    );
    return String(rows[0][0]);
  }
  const folder = async (table: string) => join(await location(table), '../..');
  return {
    data,
    cluster,
    session,
    run,
    location,
    folder,
    /** VACUUM with a retention of zero. */
    purge: (rest = '') => keepingNothing(`VACUUM ${rest}`),
    dataFiles: async (table: string) => filesUnder(join(await folder(table), 'data')),
    stop: cluster.stop,
  };
}

export function filesUnder(folder: string): string[] {
  const paths = globSync('**', { cwd: folder, dot: true, absolute: true });
  return paths.map((path) => relative(folder, path)).sort();
}

export const series = (from: number, to: number) => `generate_series(${from}, ${to}) g (i)`;
