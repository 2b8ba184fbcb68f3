import { loadInt128 } from '../runtime/compiled/limbs.ts';
import type { NestedWriter } from '../types/nested-writer.ts';
import { isNested, type SqlType } from '../types/sql-type.ts';
import type { Vector } from './vector.ts';

/** Writes one value of a vector as an item of a list or struct. */
export function writeItem(writer: NestedWriter, vector: Vector, row: number, type: SqlType): void {
  if (vector.validity?.[row] === 0) {
    writer.writeNull();
  } else if (vector.class === 'text') {
    const { bytes, offsets, codes } = vector;
    const entry = codes ? codes[row] : row;
    if (isNested(type)) writer.writeEncoded(bytes, offsets[entry], offsets[entry + 1]);
    else writer.writeBytes(bytes, offsets[entry], offsets[entry + 1]);
  } else if (vector.class === 'float64') {
    writer.writeFloat(vector.values[row]);
  } else if (vector.class === 'interval') {
    const { values } = vector;
    writer.writeInterval(values[3 * row], values[3 * row + 1], values[3 * row + 2]);
  } else if (vector.class === 'int64') {
    writer.writeInt64(vector.values[2 * row], vector.values[2 * row + 1]);
  } else if (vector.class === 'int128') {
    writer.writeBigInt(loadInt128(vector.values as Int32Array, row));
  } else {
    writer.writeInteger(vector.values[row]);
  }
}
