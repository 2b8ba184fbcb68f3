import { loadTpch, QUERY_NUMBERS } from '../../tpch/data.ts';
import { startShoal } from '../engines.ts';
import type { BenchOptions } from '../options.ts';
import { table, target } from '../report.ts';
import { prepareQueries } from '../workload.ts';

const MAX_MEMORY_ERROR = 3;
const FIGURES = [
  ['MB of memory', 'peak_memory', 1e6],
  ['MB scanned', 'scanned_bytes', 1e6],
  ['Slice-ms', 'slice_seconds', 1e-3],
] as const;

/** What each TPC-H query was estimated to take, beside what its first run took. */
export async function benchEstimates(options: BenchOptions): Promise<string> {
  const { scale, queries: numbers = QUERY_NUMBERS } = options;
  const tpch = loadTpch(scale);
  const queries = await prepareQueries(tpch, numbers);
  const shoal = await startShoal(tpch);
  const columns = FIGURES.map(
    ([, name, unit]) => `estimated_${name} / ${unit}::DOUBLE, ${name} / ${unit}::DOUBLE`,
  );
  const results: number[][] = [];
  try {
    for (const { name, sql, check } of queries) {
      const difference = check((await shoal.run(sql)).rows);
      if (difference) throw new Error(`Wrong answer to ${name}: ${difference}`);
      const { rows } = await shoal.run(`SELECT ${columns} FROM sys_query_history
        WHERE status = 'success' ORDER BY query_id DESC LIMIT 1`);
      results.push(rows[0].map(Number));
    }
  } finally {
    await shoal.stop();
  }

  const errors = results.map(([guess, actual]) => Math.max(guess / actual, actual / guess));
  const header = FIGURES.flatMap(([label]) => [`${label}, estimated`, 'actual']);
  return [
    `TPC-H at scale ${scale}, each query once. Every answer was right.`,
    table([
      ['Query', ...header],
      ...results.map((row, at) => [queries[at].name, ...row.map((figure) => figure.toFixed(1))]),
    ]),
    table([
      ['Peak memory, larger over smaller', 'Measured', 'Target', ''],
      target('The worst query', Math.max(...errors), '≤', MAX_MEMORY_ERROR),
    ]),
  ].join('\n\n');
}
