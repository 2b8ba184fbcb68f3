import type { RecordBatch } from 'apache-arrow';
import { formatDatum } from '../../shared/types/format.ts';
import { formatInstant } from '../../shared/types/format-in-zone.ts';
import { VARCHAR } from '../../shared/types/sql-type.ts';
import { datumReader } from '../flight/from-arrow.ts';
import type { QueryResult } from './connection.ts';

/** Each value as `CAST(... AS VARCHAR)` gives it, so no digit is lost. */
export type TextRow = (string | null)[];

type Rows = Pick<QueryResult, 'columns' | 'batches'>;

export async function* textBatches(
  { columns, batches }: Rows,
  format = formatDatum,
): AsyncIterable<TextRow[]> {
  for await (const batch of batches) {
    const read = textRowReader(batch, columns, format);
    yield Array.from({ length: batch.numRows }, (_, row) => read(row));
  }
}

export function textRowReader(
  { data }: RecordBatch,
  columns: Rows['columns'],
  format = formatDatum,
) {
  const readers = data.children.map((child, column) => datumReader(child, columns[column].type));
  return (row: number): TextRow =>
    readers.map((read, column) => {
      const value = read(row);
      const { type, zone } = columns[column];
      if (zone && typeof value === 'bigint') return format(formatInstant(value, zone), VARCHAR);
      return value === null ? null : format(value, type);
    });
}

export async function* textRows(result: Rows): AsyncIterable<TextRow> {
  for await (const rows of textBatches(result)) yield* rows;
}

/** A name's repeats become `name_1`, `name_2` and so on, skipping those that columns have. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  return names.map((name, at) => {
    if (names.indexOf(name) === at) return name;
    let suffix = 1;
    while (taken.has(`${name}_${suffix}`)) suffix++;
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}
