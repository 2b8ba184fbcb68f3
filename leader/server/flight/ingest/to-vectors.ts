import { type Data, DataType, DateUnit, Precision, type RecordBatch, TimeUnit } from 'apache-arrow';
import type { Datum } from '../../../../shared/types/datum.ts';
import { formatDatum } from '../../../../shared/types/format.ts';
import { type SqlType, VARCHAR } from '../../../../shared/types/sql-type.ts';
import { classOf } from '../../../../shared/types/value-class.ts';
import { vectorOf } from '../../../../shared/vectors/datums.ts';
import { sliceVector } from '../../../../shared/vectors/slice.ts';
import { BATCH_ROWS, type Batch, type Vector } from '../../../../shared/vectors/vector.ts';
import { checkedReader } from '../../../flight/from-arrow.ts';
import type { IncomingColumn } from './incoming-rows.ts';

/** A dictionary's values may come to far more than the message that held them. */
const SLICE_BYTES = 4 * 2 ** 20;

/** Parquet's intervals end at milliseconds and have no sign, so ours travel as text. */
export function stagedType(type: SqlType): SqlType {
  return hasInterval(type) ? VARCHAR : type;
}

function hasInterval(type: SqlType): boolean {
  if (type.kind === 'list') return hasInterval(type.element);
  if (type.kind === 'map') return hasInterval(type.key) || hasInterval(type.value);
  if (type.kind === 'struct') return type.fields.some((field) => hasInterval(field.type));
  return type.kind === 'interval';
}

/** Gives a way to take the next rows of a batch, each column in the class of its staged type. */
export function vectorSlicer(batch: RecordBatch, columns: readonly IncomingColumn[]) {
  const { numRows, data } = batch;
  const shared = data.children.map((child) => sharedVector(child, numRows));
  const converted = columns.flatMap((column, at) =>
    shared[at] ? [] : [{ at, read: stagedReader(data.children[at], column) }],
  );
  return (start: number): Batch => {
    const datums = columns.map((): Datum[] => []);
    const last = Math.min(start + BATCH_ROWS, numRows);
    let end = start;
    for (let bytes = 0; end < last && bytes < SLICE_BYTES; end++) {
      for (const { at, read } of converted) {
        const value = read(end);
        datums[at].push(value);
        if (typeof value === 'string' || value instanceof Uint8Array) bytes += value.length;
      }
    }
    const vectors = shared.map((vector, at) =>
      vector
        ? sliceVector(vector, start, end)
        : vectorOf(datums[at], classOf(stagedType(columns[at].type))),
    );
    return { rows: end - start, columns: vectors };
  };
}

function stagedReader(data: Data, { name, type }: IncomingColumn): (row: number) => Datum {
  const read = checkedReader(data, type, `a value of column "${name}"`);
  if (!hasInterval(type)) return read;
  return (row) => {
    const value = read(row);
    return value === null ? null : formatDatum(value, type);
  };
}

/** The commonest types are laid out as ours are, and any of their values is in range. */
function sharedVector(data: Data, rows: number): Vector | undefined {
  const { type, values } = data;
  const fixed = (name: 'int16' | 'int32' | 'int64' | 'float64', array = values): Vector => ({
    class: name,
    validity: validityOf(data, rows),
    values: array,
  });
  const wide = () => fixed('int64', new Int32Array(values.buffer, values.byteOffset, rows * 2));
  if (DataType.isInt(type) && type.isSigned && type.bitWidth > 8) {
    return type.bitWidth === 64 ? wide() : fixed(type.bitWidth === 32 ? 'int32' : 'int16');
  }
  if (DataType.isFloat(type) && type.precision !== Precision.HALF) {
    return fixed(
      'float64',
      type.precision === Precision.DOUBLE ? values : new Float64Array(values),
    );
  }
  if (DataType.isDate(type) && type.unit === DateUnit.DAY) return fixed('int32');
  if (DataType.isTimestamp(type)) {
    const isExact =
      type.unit === TimeUnit.MICROSECOND || (type.unit === TimeUnit.NANOSECOND && !type.timezone);
    return isExact ? wide() : undefined;
  }
  if (!DataType.isUtf8(type) && !DataType.isBinary(type)) return undefined;
  const validity = validityOf(data, rows);
  return { class: 'text', validity, bytes: values, offsets: data.valueOffsets, codes: null };
}

function validityOf({ nullCount, nullBitmap }: Data, rows: number): Uint8Array | null {
  if (nullCount === 0) return null;
  const validity = new Uint8Array(rows);
  for (let row = 0; row < rows; row++) validity[row] = (nullBitmap[row >> 3] >> (row & 7)) & 1;
  return validity;
}
