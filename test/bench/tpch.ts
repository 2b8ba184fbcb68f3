import { availableParallelism, cpus } from 'node:os';
import { version } from '@duckdb/node-api';
import { loadTpch, QUERY_NUMBERS } from '../tpch/data.ts';
import { measureStart, type Sample } from './measure.ts';
import { report } from './report.ts';
import { prepareQueries } from './workload.ts';

export interface BenchOptions {
  readonly scale: number;
  readonly queries?: readonly number[];
  readonly starts: number;
  readonly runs: number;
}

/** TPC-H on Shoal and on DuckDB, in turn. */
export async function benchTpch(options: BenchOptions): Promise<string> {
  const { scale, queries: numbers = QUERY_NUMBERS, starts, runs } = options;
  const tpch = loadTpch(scale);
  const queries = await prepareQueries(tpch, numbers);
  const samplesByStart: Sample[][] = [];
  for (let start = 0; start < starts; start++) {
    console.error(`Start ${start + 1} of ${starts}`);
    samplesByStart.push(await measureStart(tpch, queries, runs, start));
  }

  const results = queries.map(({ name }, index) => ({
    name,
    samples: samplesByStart.map((samples) => samples[index]),
  }));
  return [
    `TPC-H at scale ${scale}, medians over ${starts} fresh starts. Every answer was right.`,
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, DuckDB ${version()}.\n`,
    report(results),
  ].join('\n');
}
