import { DOUBLE, VARCHAR } from '../../../shared/types/sql-type.ts';
import type { TextRow } from '../../client/rows.ts';
import { Table } from '../formats/table.ts';
import type { Measurement } from './measure.ts';
import type { Run } from './timed-run.ts';

export interface FileReport extends Measurement {
  readonly file: string;
}

const COLUMNS = [
  ...['file', 'run'].map((name) => ({ name, type: VARCHAR })),
  ...['ms', 'compiling ms', 'segments compiled', 'segments reused', 'rows'].map((name) => ({
    name,
    type: DOUBLE,
  })),
];

export function reportAsJson(reports: readonly FileReport[]): string {
  const rounded = (_: string, value: unknown) =>
    typeof value === 'number' ? Number(value.toFixed(3)) : value;
  return `${JSON.stringify(reports, rounded, 2)}\n`;
}

export function reportAsTable(reports: readonly FileReport[]): string {
  const notes = reports
    .filter(({ alreadyCompiled }) => alreadyCompiled)
    .map(({ file }) => `${file}: its code was already cached, so its second run may be fast.\n`);
  return new Table(COLUMNS).render(reports.flatMap(rowsOf)) + notes.join('');
}

function rowsOf({ file, cold, compileOnly, second, later }: FileReport): TextRow[] {
  const row = (name: string, run: Run) => [
    file,
    name,
    run.ms.toFixed(1),
    (run.generateMs + run.compileMs).toFixed(1),
    ...[run.segmentsCompiled, run.segmentsReused, run.rows].map(String),
  ];
  // A median would hide a later run that had to compile.
  const worst = later.runs.reduce((a, b) => (b.segmentsCompiled > a.segmentsCompiled ? b : a));
  return [
    row('cold', cold),
    row('compile only', compileOnly),
    row('second', second),
    row(`median of ${later.runs.length} later`, { ...worst, ms: later.medianMs }),
  ];
}
