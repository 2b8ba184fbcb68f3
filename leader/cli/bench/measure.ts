import type { Connection } from '../../client/connection.ts';
import { textRows } from '../../client/rows.ts';
import type { ParameterLists } from './run-parameters.ts';
import { type Run, timedRun } from './timed-run.ts';

const CODE_CACHE = ['enable_code_cache'];
const ALL_CACHES = [...CODE_CACHE, 'enable_external_file_cache', 'enable_object_cache'];

export interface Measurement {
  /** No cached code, footers or columns. */
  readonly cold: Run;
  /** Cached data, but no cached code. */
  readonly compileOnly: Run;
  /** The first run on cached code. */
  readonly second: Run;
  readonly later: { readonly medianMs: number; readonly runs: readonly Run[] };
  /** Whether all its code was cached already, and so may be hotter than a true second run's. */
  readonly alreadyCompiled: boolean;
}

/** Caches are bypassed, not emptied, so it does not matter what ran on the cluster before. */
export async function measure(
  connection: Connection,
  statements: readonly string[],
  lists: ParameterLists,
  laterRuns: number,
): Promise<Measurement> {
  const run = (turn: number) => timedRun(connection, statements, lists[turn % lists.length]);
  const cold = await bypassing(connection, ALL_CACHES, () => run(0));
  // A cache that is bypassed is not filled either, so this run does what the cold one would have.
  const filling = await run(0);
  const compileOnly = await bypassing(connection, CODE_CACHE, () => run(0));
  const second = await run(1);
  const runs: Run[] = [];
  while (runs.length < laterRuns) runs.push(await run(2 + runs.length));
  return {
    cold,
    compileOnly,
    second,
    later: { medianMs: median(runs.map(({ ms }) => ms)), runs },
    alreadyCompiled: filling.segmentsCompiled === 0 && filling.segmentsReused > 0,
  };
}

/** Afterwards each setting is as the user's setup left it. */
async function bypassing(
  connection: Connection,
  caches: readonly string[],
  work: () => Promise<Run>,
): Promise<Run> {
  const restore: string[] = [];
  for (const name of caches) {
    for await (const [value] of textRows(await connection.query(`SHOW ${name}`))) {
      restore.push(`SET ${name} = '${value}'`);
    }
    await connection.query(`SET ${name} = false`);
  }
  const run = await work();
  for (const sql of restore) await connection.query(sql);
  return run;
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
