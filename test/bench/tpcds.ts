import { expectedAnswers } from '../tpcds/answers.ts';
import { loadTpcds, QUERY_NUMBERS } from '../tpcds/data.ts';
import { startDuckDb, startShoal } from './engines.ts';
import { geometricMean, median, table } from './report.ts';
import type { BenchOptions } from './tpch.ts';

/** TPC-DS on Shoal and on DuckDB, in turn, both over the same Parquet files. */
export async function benchTpcds(options: BenchOptions): Promise<string> {
  const { scale, queries: numbers = QUERY_NUMBERS, runs } = options;
  const tpcds = loadTpcds(scale);
  const checks = await expectedAnswers(tpcds, numbers);
  const duckDb = await startDuckDb(tpcds, 'VIEW');
  const shoal = await startShoal(tpcds);
  const results = [];
  try {
    for (const [number, check] of checks) {
      const sql = tpcds.query(number);
      const ms = { shoal: [], duckDb: [] };
      for (let run = 0; run < runs; run++) {
        const answer = await shoal.run(sql);
        const difference = check(answer.rows);
        if (difference) throw new Error(`Wrong answer to Q${number}: ${difference}`);
        ms.shoal.push(answer.ms);
        ms.duckDb.push(await duckDb.time(sql));
      }
      const [ours, theirs] = [ms.shoal, ms.duckDb].map((times) => median(times.slice(1)));
      const [first] = ms.shoal;
      const ratios = [first / ms.duckDb[0], ours / theirs];
      results.push({ name: `Q${number}`, times: [first, ours, theirs], ratios });
    }
  } finally {
    await shoal.stop();
    duckDb.stop();
  }

  const means = (figures: number[][]) =>
    figures[0].map((_, at) => geometricMean(figures.map((each) => each[at])));
  const mean = {
    name: 'Geometric mean',
    times: means(results.map(({ times }) => times)),
    ratios: means(results.map(({ ratios }) => ratios)),
  };
  const rows = [...results, mean].map(({ name, times, ratios }) => [
    name,
    ...times.map((ms) => ms.toFixed(1)),
    ...ratios.map((ratio) => ratio.toFixed(2)),
  ]);
  return [
    `TPC-DS at scale ${scale}. Every answer was right.\n` +
      `Milliseconds: the first run, which compiles, and medians of the ${runs - 1} after it.`,
    table([['Query', 'First', 'Later', 'DuckDB Parquet', 'First ×', 'Later ×'], ...rows]),
  ].join('\n\n');
}
