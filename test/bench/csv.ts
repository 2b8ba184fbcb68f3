import { existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { findDifference } from '../harness/compare.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { loadTpch, type Tpch } from '../tpch/data.ts';
import { type Shoal, startShoal, THREADS } from './engines.ts';
import type { BenchOptions } from './options.ts';
import { median, table, target } from './report.ts';

const FOLDER = resolve('.cache/csv');
const MB = 1e6;

async function exportLineitem(duckDb: Oracle, tpch: Tpch, scale: number): Promise<string> {
  const path = `${FOLDER}/lineitem-sf${scale}.csv`;
  if (existsSync(path)) return path;
  console.error(`Writing ${path}`);
  mkdirSync(FOLDER, { recursive: true });
  for (const view of tpch.definitions('VIEW')) await duckDb.run(view);
  await duckDb.run(`COPY lineitem TO ${quoteText(`${path}.partial`)} (FORMAT csv, HEADER)`);
  renameSync(`${path}.partial`, path);
  return path;
}

/** The engines take turns, so that both meet the same load on the machine. */
async function race(shoal: Shoal, duckDb: Oracle, sql: string, runs: number) {
  const [ours, theirs] = [[], []];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    const expected = await duckDb.query(sql);
    theirs.push(performance.now() - start);
    const { ms, rows } = await shoal.run(sql);
    ours.push(ms);
    const difference = findDifference(rows, expected);
    if (difference) throw new Error(`Wrong answer to ${sql}: ${difference}`);
  }
  return { ms: median(ours), peerMs: median(theirs) };
}

/** TPC-H's lineitem as one CSV file, with every type inferred and the file caches off. */
export async function benchCsv({ scale, runs }: BenchOptions): Promise<string> {
  const tpch = loadTpch(scale);
  const duckDb = await openOracle({ threads: `${THREADS}` });
  const shoal = await startShoal(tpch);
  try {
    const path = await exportLineitem(duckDb, tpch, scale);
    const file = quoteText(path);
    await shoal.run('SET enable_object_cache = false');
    await shoal.run('SET enable_external_file_cache = false');
    const names = (await duckDb.rows(`DESCRIBE FROM ${file}`)).map(([name]) => name);
    const keys = 'l_returnflag, l_linestatus';
    const cases = [
      ['GROUP BY on three columns', 1.25, `${keys}, sum(l_quantity)`, `GROUP BY ${keys}`],
      ['max of every column', 2, names.map((name) => `max(${name})`).join(), ''],
    ] as const;
    const results = [];
    for (const [name, bound, items, clause] of cases) {
      const sql = `SELECT ${items} FROM ${file} ${clause}`;
      results.push({ name, bound, ...(await race(shoal, duckDb, sql, runs)) });
    }
    return [
      `lineitem as ${(statSync(path).size / MB).toFixed(0)} MB of CSV. ` +
        `Times with caches off are medians of ${runs}. Every answer was right.`,
      table([
        ['Query', 'Shoal ms', 'DuckDB ms'],
        ...results.map(({ name, ms, peerMs }) => [name, ms.toFixed(0), peerMs.toFixed(0)]),
      ]),
      table([
        ['Ratio', 'Measured', 'Target', ''],
        ...results.map(({ name, ms, peerMs, bound }) => target(name, ms / peerMs, '≤', bound)),
      ]),
    ].join('\n\n');
  } finally {
    await shoal.stop();
    duckDb.close();
  }
}
