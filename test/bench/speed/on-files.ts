// Shoal and DuckDB on the same Parquet files.

import type { Shoal } from '../engines.ts';
import type { BenchOptions } from '../options.ts';
import { median } from '../report.ts';
import { type CheckedQuery, verify } from '../workload.ts';
import { eventsData, tpchData } from './data/datasets.ts';
import { duckDbInMemory, duckDbOnFiles } from './duckdb.ts';
import { type Engine, type Figures, race } from './race.ts';
import {
  besideColumns,
  headlineColumns,
  meanTarget,
  queryTable,
  secondRatios,
  secondRuns,
  sheet,
  targetTable,
  writeChart,
} from './sheet.ts';
import { NO_DATA_CACHES, shoalOnFiles } from './shoal.ts';

const MAX_UNCACHED_RATIO = 1.1;
const MAX_EVENTS_RATIO = 0.5;

/** What compiling all of a query costs, and what a run with other literals compiles. */
async function inspectCode(
  shoal: Shoal,
  query: CheckedQuery,
  variant: CheckedQuery,
): Promise<Figures> {
  const other = await shoal.run(variant.sql);
  verify(variant, other.rows, 'Shoal with other literals');
  await shoal.run('SET enable_code_cache = false');
  const { rows, statistics } = await shoal.run(query.sql);
  verify(query, rows, 'Shoal with no code cache');
  await shoal.run('RESET enable_code_cache');
  return {
    compileMs: statistics.generateMs + statistics.compileMs,
    recompiled: other.statistics.segmentsCompiled,
    newPlan: Number((await planShape(shoal, query.sql)) !== (await planShape(shoal, variant.sql))),
  };
}

/** The plan without its literals and estimates. */
async function planShape(shoal: Shoal, sql: string): Promise<string> {
  const { rows } = await shoal.run(`EXPLAIN ${sql}`);
  return rows.join('\n').replace(/'[^']*'|\b\d[\d.,]*\w*/g, '?');
}

export async function benchParquet(options: BenchOptions): Promise<string> {
  const data = await tpchData(options);
  const variants = (await tpchData({ ...options, otherLiterals: !options.otherLiterals })).queries;
  const equip = (engine: Engine, shoal: Shoal): Engine => ({
    ...engine,
    inspect: (query) => inspectCode(shoal, query, variants[data.queries.indexOf(query)]),
  });
  const contenders = [
    shoalOnFiles('Shoal', data, { equip }),
    duckDbOnFiles(data),
    options.headline ? undefined : duckDbInMemory(data),
  ];
  const [shoal, duckDb, inMemory] = await race(contenders, data.queries, options);
  writeChart(data, shoal, duckDb, options);

  const [compileMs, recompiled, newPlan] = ['compileMs', 'recompiled', 'newPlan'].map((figure) =>
    shoal.inspected(figure),
  );
  const where = (holds: (at: number) => boolean) =>
    data.queries.flatMap(({ name }, at) => (holds(at) ? name : [])).join(', ') || 'none';
  return sheet(`${data.title}, with Shoal on Parquet files`, options, [
    queryTable(data, [
      ...headlineColumns(shoal, duckDb, options),
      ...(inMemory ? [secondRuns(inMemory), ['× memory', secondRatios(shoal, inMemory), 2]] : []),
      ['Compile', compileMs, 1],
    ]),
    `Generate and compile, median query: ${median(compileMs).toFixed(1)} ms with the code cache off, ` +
      `${median(shoal.first('compileMs')).toFixed(1)} ms in its first run.\n` +
      `Other literals changed the plan of: ${where((at) => newPlan[at] > 0)}.\n` +
      'They compiled segments under an unchanged plan in: ' +
      `${where((at) => recompiled[at] > 0 && newPlan[at] === 0)}.`,
  ]);
}

/** TPC-H where every run reads and decodes its files, as DuckDB's does. Compiled code is kept. */
export async function benchUncached(options: BenchOptions): Promise<string> {
  const data = await tpchData(options);
  const contenders = [shoalOnFiles('Shoal', data, { off: NO_DATA_CACHES }), duckDbOnFiles(data)];
  const [shoal, duckDb] = await race(contenders, data.queries, options);
  writeChart(data, shoal, duckDb, options);
  return sheet(`${data.title} on Parquet files, with the data caches off`, options, [
    queryTable(data, headlineColumns(shoal, duckDb, options)),
    targetTable('× DuckDB on the files', [
      meanTarget('Second run, geometric mean', shoal, duckDb, MAX_UNCACHED_RATIO),
    ]),
  ]);
}

export async function benchEvents(options: BenchOptions): Promise<string> {
  const data = await eventsData(options);
  const contenders = [
    shoalOnFiles('Shoal', data),
    duckDbOnFiles(data),
    shoalOnFiles('Caches off', data, { off: NO_DATA_CACHES }),
  ];
  const [shoal, duckDb, uncached] = await race(contenders, data.queries, options);
  writeChart(data, shoal, duckDb, options);
  return sheet(data.title, options, [
    queryTable(data, [
      ...headlineColumns(shoal, duckDb, options),
      ...besideColumns(uncached, duckDb),
    ]),
    targetTable('× DuckDB on the files', [
      meanTarget('Second run', shoal, duckDb, MAX_EVENTS_RATIO),
      meanTarget('Second run with the caches off', uncached, duckDb, MAX_UNCACHED_RATIO),
    ]),
  ]);
}
