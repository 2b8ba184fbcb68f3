// The parts of a race's report.

import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { version } from '@duckdb/node-api';
import type { BenchOptions } from '../options.ts';
import { geometricMean, sum, table, target } from '../report.ts';
import { ratioChart } from './chart.ts';
import type { Dataset } from './data/datasets.ts';
import type { Result } from './race.ts';

/** A figure for each query, under a heading. */
export type Column = readonly [heading: string, values: readonly number[], digits: number];

export const ratios = (ours: readonly number[], theirs: readonly number[]) =>
  ours.map((value, at) => value / theirs[at]);

export const secondRatios = (ours: Result, peer: Result) => ratios(ours.second(), peer.second());

export const secondRuns = (result: Result): Column => [result.contender.name, result.second(), 1];

/** Shoal's runs, its peer's second, and the ratio of the second runs. */
export function headlineColumns(ours: Result, peer: Result, { runs }: BenchOptions): Column[] {
  return [
    ['First', ours.first(), 1],
    ['Second', ours.second(), 1],
    ...(runs > 2 ? [['Later', ours.later(), 1] as const] : []),
    secondRuns(peer),
    ['Ratio', secondRatios(ours, peer), 2],
  ];
}

/** Another set-up's second runs and their ratios to the same peer, if it ran. */
export function besideColumns(result: Result | undefined, peer: Result): Column[] {
  if (!result) return [];
  return [secondRuns(result), [`${result.contender.name} ×`, secondRatios(result, peer), 2]];
}

const GEOMETRIC_MEAN = { name: 'Geometric mean', of: geometricMean };
export const MEAN = {
  name: 'Mean',
  of: (values: readonly number[]) => sum(values) / values.length,
};
export const TOTAL = { name: 'Total', of: sum };

export function queryTable(
  { queries }: Dataset,
  columns: readonly Column[],
  summary = GEOMETRIC_MEAN,
) {
  const row = (name: string, pick: (values: readonly number[]) => number) => [
    name,
    ...columns.map(([, values, digits]) => pick(values).toFixed(digits)),
  ];
  return table([
    ['Query', ...columns.map(([heading]) => heading)],
    ...queries.map(({ name }, at) => row(name, (values) => values[at])),
    row(summary.name, summary.of),
  ]);
}

export function meanTarget(what: string, ours: Result, peer: Result, bound: number): string[] {
  return target(what, geometricMean(secondRatios(ours, peer)), '≤', bound);
}

export function worstTarget({ queries }: Dataset, ours: Result, peer: Result, bound: number) {
  const all = secondRatios(ours, peer);
  const worst = Math.max(...all);
  return target(`The worst query, ${queries[all.indexOf(worst)].name}`, worst, '≤', bound);
}

export function targetTable(heading: string, rows: readonly string[][]): string {
  return table([[heading, 'Measured', 'Target', ''], ...rows]);
}

/** Draws the ratios of second runs, if `--chart` asks for it. */
export function writeChart(data: Dataset, ours: Result, peer: Result, { chart }: BenchOptions) {
  if (!chart) return;
  const title = `${data.title}, second run: ${ours.contender.name} over ${peer.contender.name}`;
  const names = data.queries.map(({ name }) => name);
  writeFileSync(chart, ratioChart(title, names, secondRatios(ours, peer)));
}

export function sheet(what: string, { starts }: BenchOptions, parts: readonly string[]): string {
  const heading =
    `${what}. Medians over ${starts} fresh starts; times in milliseconds. Every answer was right.\n` +
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, DuckDB ${version()}.`;
  return [heading, ...parts].join('\n\n');
}
