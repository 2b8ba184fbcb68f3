import type { Tpch } from '../tpch/data.ts';
import { type Shoal, type ShoalRun, startDuckDb, startShoal } from './engines.ts';
import type { BenchQuery, CheckedQuery } from './workload.ts';

export const ENGINES = ['shoal', 'parquet', 'memory'] as const;
export type Engine = (typeof ENGINES)[number];

/** What one fresh start shows of one query. */
export interface Sample {
  /** The time of each run, in order. */
  readonly ms: Record<Engine, number[]>;
  /** Generating and compiling in the first run, which may reuse segments of earlier queries. */
  readonly firstCompileMs: number;
  /** Generating and compiling every segment, with the code cache off. */
  readonly compileMs: number;
  /** The segments that a run with other literals compiled. */
  readonly recompiled: number;
  readonly planChanged: boolean;
}

/** Starts all engines afresh and runs each query on them in turn. `start` rotates who goes first. */
export async function measureStart(
  tpch: Tpch,
  queries: readonly BenchQuery[],
  runs: number,
  start: number,
): Promise<Sample[]> {
  const peers = {
    memory: await startDuckDb(tpch, 'TABLE'),
    parquet: await startDuckDb(tpch, 'VIEW'),
  };
  const shoal = await startShoal(tpch);
  try {
    const timings = [];
    for (const query of queries) {
      const shoalRuns: ShoalRun[] = [];
      const ms: Sample['ms'] = { shoal: [], parquet: [], memory: [] };
      for (let turn = 0; turn < ENGINES.length; turn++) {
        const engine = ENGINES[(start + turn) % ENGINES.length];
        for (let run = 0; run < runs; run++) {
          if (engine === 'shoal') shoalRuns.push(await shoal.run(query.sql));
          ms[engine].push(
            engine === 'shoal' ? shoalRuns[run].ms : await peers[engine].time(query.sql),
          );
        }
      }
      // Only now, so that no check leaves Shoal idle time between its runs.
      for (const run of shoalRuns) verify(query, run);
      timings.push({ ms, firstCompileMs: compileMsOf(shoalRuns[0]) });
    }

    // These would warm the timed runs, so they follow them all.
    const samples: Sample[] = [];
    for (const [index, query] of queries.entries()) {
      samples.push({ ...timings[index], ...(await measureCodeCache(shoal, query)) });
    }
    return samples;
  } finally {
    await shoal.stop();
    peers.parquet.stop();
    peers.memory.stop();
  }
}

async function measureCodeCache(shoal: Shoal, query: BenchQuery) {
  const { variant } = query;
  const other = verify(variant, await shoal.run(variant.sql));
  await shoal.run('SET enable_code_cache = false');
  const uncached = verify(query, await shoal.run(query.sql));
  await shoal.run('RESET enable_code_cache');
  return {
    compileMs: compileMsOf(uncached),
    recompiled: other.statistics.segmentsCompiled,
    planChanged: (await planShape(shoal, query.sql)) !== (await planShape(shoal, variant.sql)),
  };
}

/** The plan without its literals and estimates. */
async function planShape(shoal: Shoal, sql: string): Promise<string> {
  const { rows } = await shoal.run(`EXPLAIN ${sql}`);
  return rows.join('\n').replace(/'[^']*'|\b\d[\d.,]*\w*/g, '?');
}

function compileMsOf({ statistics }: ShoalRun): number {
  return statistics.generateMs + statistics.compileMs;
}

function verify({ name, check }: CheckedQuery, run: ShoalRun): ShoalRun {
  const difference = check(run.rows);
  if (difference) throw new Error(`Wrong answer to ${name}: ${difference}`);
  return run;
}
