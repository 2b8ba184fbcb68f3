import { ENGINES, type Engine, type Sample } from './measure.ts';

/** One query's samples, one from each fresh start. */
export interface QueryResult {
  readonly name: string;
  readonly samples: readonly Sample[];
}

const RUNS = {
  first: (ms: number[]) => ms[0],
  second: (ms: number[]) => ms[1],
  later: (ms: number[]) => median(ms.slice(2)),
};
type Run = keyof typeof RUNS;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

const timeOf = ({ samples }: QueryResult, engine: Engine, run: Run) =>
  median(samples.map(({ ms }) => RUNS[run](ms[engine])));
const ratioOf = (result: QueryResult, peer: Engine, run: Run) =>
  timeOf(result, 'shoal', run) / timeOf(result, peer, run);
const medianOf = ({ samples }: QueryResult, figure: 'compileMs' | 'firstCompileMs') =>
  median(samples.map((sample) => sample[figure]));

const QUERY_COLUMNS: Record<string, (result: QueryResult) => string> = {
  Query: ({ name }) => name,
  First: (result) => timeOf(result, 'shoal', 'first').toFixed(1),
  Second: (result) => timeOf(result, 'shoal', 'second').toFixed(1),
  Later: (result) => timeOf(result, 'shoal', 'later').toFixed(1),
  'DuckDB Parquet': (result) => timeOf(result, 'parquet', 'second').toFixed(1),
  'DuckDB memory': (result) => timeOf(result, 'memory', 'second').toFixed(1),
  '× Parquet': (result) => ratioOf(result, 'parquet', 'second').toFixed(2),
  '× memory': (result) => ratioOf(result, 'memory', 'second').toFixed(2),
  Compile: (result) => medianOf(result, 'compileMs').toFixed(1),
  Recompiled: ({ samples }) => {
    const segments = Math.max(...samples.map(({ recompiled }) => recompiled));
    return samples.some(({ planChanged }) => planChanged) ? `${segments}, new plan` : `${segments}`;
  },
};

export function report(results: readonly QueryResult[]): string {
  const mean = (figure: (result: QueryResult) => number) => geometricMean(results.map(figure));
  const means = (Object.keys(RUNS) as Run[]).map((run) => [
    run,
    ...ENGINES.map((engine) => mean((result) => timeOf(result, engine, run)).toFixed(1)),
    mean((result) => ratioOf(result, 'parquet', run)).toFixed(2),
    mean((result) => ratioOf(result, 'memory', run)).toFixed(2),
  ]);
  const compile = (figure: 'compileMs' | 'firstCompileMs') =>
    median(results.map((result) => medianOf(result, figure))).toFixed(1);
  const where = (holds: (sample: Sample) => boolean) =>
    results.flatMap(({ name, samples }) => (samples.some(holds) ? name : [])).join(', ') || 'none';

  return [
    'Milliseconds. Times of DuckDB, and ratios to it, are of second runs.',
    table([
      Object.keys(QUERY_COLUMNS),
      ...results.map((result) => Object.values(QUERY_COLUMNS).map((cell) => cell(result))),
    ]),
    'Geometric means:',
    table([['Run', 'Shoal', 'DuckDB Parquet', 'DuckDB memory', '× Parquet', '× memory'], ...means]),
    `Generate and compile, median query: ${compile('compileMs')} ms with the code cache off, ` +
      `${compile('firstCompileMs')} ms in its first run.`,
    `Other literals changed the plan of: ${where((sample) => sample.planChanged)}.\n` +
      'They compiled segments under an unchanged plan in: ' +
      `${where((sample) => sample.recompiled > 0 && !sample.planChanged)}.`,
  ].join('\n\n');
}

/** Markdown that also lines up in a terminal. */
export function table([header, ...rows]: readonly string[][]): string {
  const widths = header.map((_, i) => Math.max(...[header, ...rows].map((row) => row[i].length)));
  const rule = widths.map((width) => ':'.padStart(width, '-'));
  return [header, rule, ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padStart(widths[i])).join(' | ')} |`)
    .join('\n');
}

/** A row of a table: a measured ratio beside the bound that it should keep. */
export function target(what: string, ratio: number, relation: '≤' | '≥', bound: number): string[] {
  const met = relation === '≤' ? ratio <= bound : ratio >= bound;
  return [what, ratio.toFixed(2), `${relation} ${bound}`, met ? 'met' : 'MISSED'];
}
