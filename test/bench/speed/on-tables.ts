// Shoal on its own tables, against DuckDB on its own tables in memory.

import type { BenchOptions } from '../options.ts';
import { target } from '../report.ts';
import { type Dataset, tpcdsData, tpchData, weblogData } from './data/datasets.ts';
import { duckDbInMemory } from './duckdb.ts';
import { race } from './race.ts';
import {
  besideColumns,
  headlineColumns,
  meanTarget,
  queryTable,
  sheet,
  targetTable,
  worstTarget,
  writeChart,
} from './sheet.ts';
import { NO_CODE_CACHE, shoalOnTables } from './shoal.ts';
import { loadWarehouse } from './warehouse.ts';

/** The most that each may be, as a multiple of DuckDB's. */
interface Bounds {
  readonly mean: number;
  readonly worst?: number;
  readonly noCode?: number;
  readonly memory?: number;
}

async function benchTables(data: Dataset, options: BenchOptions, bounds: Bounds): Promise<string> {
  const plain = await loadWarehouse(data, 'plain', options);
  const beside = options.headline
    ? []
    : [
        shoalOnTables('Tuned', await loadWarehouse(data, 'tuned', options)),
        // Its first run leaves the data cached, and its second compiles every segment again.
        bounds.noCode && shoalOnTables('No code', plain, { off: NO_CODE_CACHE }),
      ];
  const contenders = [shoalOnTables('Shoal', plain), duckDbInMemory(data), ...beside];
  const [shoal, duckDb, tuned, noCode] = await race(contenders, data.queries, options);
  writeChart(data, shoal, duckDb, options);

  const [ourPeak, theirPeak] = [shoal, duckDb].map((result) => result.peakBytes() / 1e9);
  const targets = [
    meanTarget('Second run, geometric mean', shoal, duckDb, bounds.mean),
    bounds.worst && worstTarget(data, shoal, duckDb, bounds.worst),
    noCode && meanTarget('Data cached but no code, geometric mean', noCode, duckDb, bounds.noCode),
    bounds.memory && target('Peak resident memory', ourPeak / theirPeak, '≤', bounds.memory),
  ];
  return sheet(`${data.title}, on each engine's own tables`, options, [
    queryTable(data, [
      ...headlineColumns(shoal, duckDb, options),
      ...besideColumns(tuned, duckDb),
      ...besideColumns(noCode, duckDb),
    ]),
    `Peak resident memory: Shoal ${ourPeak.toFixed(2)} GB, DuckDB ${theirPeak.toFixed(2)} GB.`,
    targetTable('× DuckDB in memory', targets.filter(Boolean)),
  ]);
}

export async function benchTpch(options: BenchOptions): Promise<string> {
  const bySize = options.scale > 1 ? { memory: 0.6 } : { noCode: 1.7 };
  return benchTables(await tpchData(options), options, { mean: 0.7, worst: 2, ...bySize });
}

export async function benchTpcds(options: BenchOptions): Promise<string> {
  return benchTables(await tpcdsData(options), options, { mean: 1, worst: 4 });
}

export async function benchWeblog(options: BenchOptions): Promise<string> {
  return benchTables(await weblogData(options), options, { mean: 1 });
}
