import { loadTpch, QUERY_NUMBERS } from '../tpch/data.ts';
import { startDuckDb, startShoal } from './engines.ts';
import { geometricMean, median, table, target } from './report.ts';
import type { BenchOptions } from './tpch.ts';
import { prepareQueries } from './workload.ts';

const MAX_RATIO = 1.5;

/** TPC-H where every run reads and decodes its files, as DuckDB's does. Compiled code is kept. */
export async function benchUncached(options: BenchOptions): Promise<string> {
  const { scale, queries: numbers = QUERY_NUMBERS, runs } = options;
  const tpch = loadTpch(scale);
  const queries = await prepareQueries(tpch, numbers);
  const duckDb = await startDuckDb(tpch, 'VIEW');
  const shoal = await startShoal(tpch);
  const results = [];
  try {
    await shoal.run('SET enable_external_file_cache = false');
    await shoal.run('SET enable_object_cache = false');
    for (const { name, sql, check } of queries) {
      const ms = { shoal: [], duckDb: [] };
      for (let run = 0; run < runs; run++) {
        const answer = await shoal.run(sql);
        const difference = check(answer.rows);
        if (difference) throw new Error(`Wrong answer to ${name}: ${difference}`);
        ms.shoal.push(answer.ms);
        ms.duckDb.push(await duckDb.time(sql));
      }
      const [ours, theirs] = [ms.shoal, ms.duckDb].map((times) => median(times.slice(1)));
      results.push({
        name,
        first: ms.shoal[0],
        ours,
        theirs,
        firstRatio: ms.shoal[0] / ms.duckDb[0],
      });
    }
  } finally {
    await shoal.stop();
    duckDb.stop();
  }

  const rows = results.map(({ name, first, ours, theirs }) => [
    name,
    ...[first, ours, theirs].map((ms) => ms.toFixed(1)),
    (ours / theirs).toFixed(2),
  ]);
  const ratio = geometricMean(results.map(({ ours, theirs }) => ours / theirs));
  const firstRatio = geometricMean(results.map((result) => result.firstRatio));
  return [
    `TPC-H at scale ${scale} with the file and footer caches off. Every answer was right.\n` +
      `Milliseconds: the first run, which compiles, and medians of the ${runs - 1} after it.`,
    table([['Query', 'First', 'Shoal', 'DuckDB Parquet', 'Ratio'], ...rows]),
    table([
      ['Geometric mean, × DuckDB', 'Measured', 'Target', ''],
      target('First runs', firstRatio, '≤', MAX_RATIO),
      target('Later runs', ratio, '≤', MAX_RATIO),
    ]),
  ].join('\n\n');
}
