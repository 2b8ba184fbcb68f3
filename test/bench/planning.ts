import { join } from 'node:path';
import { openOracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { tempDir } from '../harness/temp.ts';
import { wideJoins } from '../plans/wide-joins.ts';
import { startShoal } from './engines.ts';
import type { BenchOptions } from './options.ts';
import { median, table, target } from './report.ts';

const MAX_SECONDS = 1;

/** EXPLAIN of joins of 64 tables, from the client's request to its answer. */
export async function benchPlanning({ runs }: BenchOptions): Promise<string> {
  const file = quoteText(join(tempDir(), 'items.parquet'));
  const duckDb = await openOracle();
  await duckDb.run(`COPY (SELECT n AS i_id, n % 100 AS i_size FROM range(5000) t(n)) TO ${file}`);
  const shoal = await startShoal();
  const rows = [];
  try {
    for (const [shape, sql] of wideJoins(file)) {
      const ms = [];
      for (let run = 0; run < runs; run++) ms.push((await shoal.run(`EXPLAIN ${sql}`)).ms);
      const start = performance.now();
      await duckDb.run(`EXPLAIN ${sql}`);
      const times = [ms[0], median(ms.slice(1)), performance.now() - start];
      const [, ...verdict] = target(shape, Math.max(...ms) / 1000, '≤', MAX_SECONDS);
      rows.push([shape, ...times.map((each) => each.toFixed(1)), ...verdict]);
    }
  } finally {
    await shoal.stop();
    duckDb.close();
  }
  const header = ['Shape', 'First', 'Later', 'DuckDB', 'Slowest, in seconds', 'Target', ''];
  return `Milliseconds to plan a join of 64 tables.\n\n${table([header, ...rows])}`;
}
