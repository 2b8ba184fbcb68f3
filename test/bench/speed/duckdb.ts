import { fork } from 'node:child_process';
import { once } from 'node:events';
import { DIALECT } from '../../harness/duckdb.ts';
import { tempDir } from '../../harness/temp.ts';
import { THREADS } from '../engines.ts';
import type { Dataset } from './data/datasets.ts';
import type { Contender } from './race.ts';

/** In a process of its own, so that a start is fresh and its memory is its alone. */
function duckDb(name: string, definitions: readonly string[]): Contender {
  return {
    name,
    async start() {
      const settings = {
        autoinstall_known_extensions: 'false',
        threads: `${THREADS}`,
        temp_directory: tempDir(),
      };
      const child = fork('test/bench/speed/duckdb-process.mjs', [JSON.stringify(settings)]);
      const exited = once(child, 'exit');
      const died = exited.then(() => Promise.reject(new Error(`${name} ended early`)));
      const run = async (sql: string) => {
        child.send(sql);
        const [ms] = await Promise.race([once(child, 'message'), died]);
        return { figures: { ms } };
      };
      for (const sql of [DIALECT, ...definitions]) await run(sql);
      return {
        pid: child.pid,
        run,
        async stop() {
          child.kill();
          await exited;
        },
      };
    },
  };
}

export const duckDbInMemory = (data: Dataset) => duckDb('DuckDB memory', data.definitions('TABLE'));

export const duckDbOnFiles = (data: Dataset) => duckDb('DuckDB Parquet', data.definitions('VIEW'));
