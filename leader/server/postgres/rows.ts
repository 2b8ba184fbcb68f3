// A result's columns and rows as messages.

import { formatDate, formatDecimal } from '../../../shared/types/format.ts';
import { formatPostgres } from '../../../shared/types/postgres-text.ts';
import { isInteger, scaleOf } from '../../../shared/types/sql-type.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import { LAYOUTS, type TextVector, type Vector } from '../../../shared/vectors/vector.ts';
import { postgresTypeOf, typeModifier } from '../../postgres/types.ts';
import type { ResultColumn } from '../../session/session.ts';
import { writeBinary } from './binary-values.ts';
import { malformed } from './message-reader.ts';
import type { MessageWriter } from './message-writer.ts';

/** Whether each of `count` values is binary, from none, one or all of their format codes. */
export function binaryFlags(codes: readonly number[], count: number): boolean[] {
  if (codes.length > 1 && codes.length !== count) {
    throw malformed(`it has ${codes.length} formats for ${count} values`);
  }
  if (codes.some((code) => code > 1)) throw malformed('a format is neither text nor binary');
  return Array.from({ length: count }, (_, at) => (codes[at] ?? codes[0]) === 1);
}

/** RowDescription, or NoData. No column is traced to a table. */
export function describeRows(
  out: MessageWriter,
  columns: readonly ResultColumn[],
  formats: readonly number[] = [],
): void {
  if (columns.length === 0) {
    out.message('n');
    return;
  }
  const areBinary = binaryFlags(formats, columns.length);
  out.message('T', () => {
    out.int16(columns.length);
    for (const [at, column] of columns.entries()) {
      const { oid, size } = postgresTypeOf(column);
      out.string(column.name).int32(0).int16(0);
      out.int32(oid).int16(size).int32(typeModifier(column)).int16(Number(areBinary[at]));
    }
  });
}

export function entryOf({ bytes, offsets, codes }: TextVector, row: number): Uint8Array {
  const entry = codes ? codes[row] : row;
  return bytes.subarray(offsets[entry], offsets[entry + 1]);
}

/** Gives the way to write a row's value with its length. The usual kinds need no datum. */
export function valueWriter(
  out: MessageWriter,
  vector: Vector,
  { type, zone }: ResultColumn,
  isBinary: boolean,
): (row: number) => void {
  const unlessNull = (write: (row: number) => void) => (row: number) => {
    if (vector.validity?.[row] === 0) out.int32(-1);
    else out.sized(() => write(row));
  };
  if (vector.class === 'text' && type.kind === 'varchar') {
    return unlessNull((row) => out.bytes(entryOf(vector, row)));
  }
  if (isBinary) return (row) => writeBinary(out, readDatum(vector, row, type), type);
  if (vector.class !== 'text' && LAYOUTS[vector.class].stride === 1) {
    const { values } = vector;
    if (type.kind === 'date') return unlessNull((row) => out.text(formatDate(values[row])));
    if (isInteger(type) || type.kind === 'decimal') {
      return unlessNull((row) => out.text(formatDecimal(values[row], scaleOf(type))));
    }
  }
  return unlessNull((row) =>
    out.text(formatPostgres(readDatum(vector, row, type) ?? '', type, zone)),
  );
}
