import { Data } from 'apache-arrow';
import { assert } from '../../shared/errors/assert.ts';
import { UUID_BYTES } from '../../shared/types/binary-text.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { itemType, unpackNested } from '../../shared/types/nested-datums.ts';
import { isBytes, isNested, type NestedType, type SqlType } from '../../shared/types/sql-type.ts';
import { classOf, isWide } from '../../shared/types/value-class.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import {
  type FixedVector,
  LAYOUTS,
  type TextVector,
  type Vector,
} from '../../shared/vectors/vector.ts';
import { arrowTypeOf, entryTypeOf } from './arrow-types.ts';

const LIMB = 2 ** 32;

interface Contents {
  readonly offsets?: Int32Array;
  readonly values?: ArrayBufferView;
  readonly children?: Data[];
}

/** Whatever a vector's class, the result has the Arrow type of `type`, with zeros under NULL. */
export function toArrow(vector: Vector, type: SqlType, rows: number): Data {
  const { validity } = vector;
  const bitmap = validity ? packBits(rows, (row) => validity[row] !== 0) : undefined;
  assert((vector.class === 'text') === isBytes(type), 'byte strings, and only they, are text');
  const { offsets, values, children }: Contents =
    vector.class === 'text'
      ? contentsOfBytes(vector, type, rows)
      : { values: fixedValues(vector, type, rows) };
  // Arrow counts the NULLs itself when given -1.
  return new Data(arrowTypeOf(type), 0, rows, bitmap ? -1 : 0, [offsets, values, bitmap], children);
}

export function datumsToArrow(values: readonly Datum[], type: SqlType): Data {
  return toArrow(vectorOf(values, classOf(type)), type, values.length);
}

function contentsOfBytes(vector: TextVector, type: SqlType, rows: number): Contents {
  if (isNested(type)) return nestedContents(vector, type, rows);
  if (type.kind !== 'uuid') return plainText(vector, rows);
  const values = new Uint8Array(rows * UUID_BYTES);
  for (let row = 0; row < rows; row++) values.set(bytesAt(vector, row), row * UUID_BYTES);
  return { values };
}

/** Deals the items out to a column for each part of the type. */
function nestedContents(vector: TextVector, type: NestedType, rows: number): Contents {
  const width = type.kind === 'struct' ? type.fields.length : type.kind === 'map' ? 2 : 1;
  const parts = Array.from({ length: width }, (): Datum[] => []);
  // A NULL struct still has a row in each of its fields.
  const underNull = type.kind === 'struct' ? type.fields.map(() => null) : [];
  const offsets = new Int32Array(rows + 1);
  for (let row = 0; row < rows; row++) {
    const items =
      vector.validity?.[row] === 0 ? underNull : unpackNested(bytesAt(vector, row), type);
    for (const [index, item] of items.entries()) parts[index % width].push(item);
    offsets[row + 1] = offsets[row] + items.length / width;
  }
  const children = parts.map((items, index) => datumsToArrow(items, itemType(type, index)));
  if (type.kind === 'struct') return { children };
  if (type.kind === 'list') return { offsets, children };
  return { offsets, children: [new Data(entryTypeOf(type), 0, offsets[rows], 0, {}, children)] };
}

function bytesAt(vector: TextVector, row: number): Uint8Array {
  const start = vector.offsets[vector.codes ? vector.codes[row] : row];
  return vector.bytes.subarray(start, start + textLength(vector, row));
}

function fixedValues(vector: FixedVector, type: SqlType, rows: number): ArrayBufferView {
  const { values, validity } = vector;
  const withoutNulls = <T extends Int32Array | Float32Array | Float64Array>(array: T): T => {
    if (!validity) return array;
    const width = array.length / rows;
    for (let row = 0; row < rows; row++) {
      if (validity[row] === 0) array.fill(0, row * width, (row + 1) * width);
    }
    return array;
  };
  switch (type.kind) {
    case 'boolean': {
      const flags = withoutNulls(limbs(vector, rows, 1));
      return packBits(rows, (row) => flags[row] !== 0);
    }
    case 'smallint':
      return new Int16Array(withoutNulls(limbs(vector, rows, 1)));
    case 'integer':
    case 'date':
      return withoutNulls(limbs(vector, rows, 1));
    case 'bigint':
    case 'time':
    case 'timestamp':
    case 'timestamptz':
    case 'timestamp_ns':
      return new BigInt64Array(withoutNulls(limbs(vector, rows, 2)).buffer);
    case 'decimal':
      return new Uint32Array(withoutNulls(limbs(vector, rows, 4)).buffer);
    case 'real':
      return withoutNulls(new Float32Array(values.subarray(0, rows)));
    case 'interval':
      return withoutNulls(monthsDaysNanos(vector, rows));
    default:
      return withoutNulls(new Float64Array(values.subarray(0, rows)));
  }
}

function packBits(rows: number, isSet: (row: number) => boolean): Uint8Array {
  const bits = new Uint8Array((rows + 7) >> 3);
  for (let row = 0; row < rows; row++) {
    if (isSet(row)) bits[row >> 3] |= 1 << (row & 7);
  }
  return bits;
}

/** Whole numbers as `width` two's-complement limbs each. */
function limbs(vector: FixedVector, rows: number, width: number): Int32Array {
  const { values } = vector;
  const { stride } = LAYOUTS[vector.class];
  const wide = isWide(vector.class);
  // Storing a number in an Int32Array keeps its low 32 bits, and turns -0 into 0.
  if (width === stride) return new Int32Array(values.subarray(0, rows * width));

  const result = new Int32Array(rows * width);
  const known = wide ? Math.min(stride, width) : 2;
  for (let row = 0, at = 0; row < rows; row++, at += width) {
    if (wide) {
      for (let limb = 0; limb < known; limb++) result[at + limb] = values[row * stride + limb];
    } else {
      result[at] = values[row];
      result[at + 1] = Math.floor(values[row] / LIMB);
    }
    for (let limb = known; limb < width; limb++) result[at + limb] = result[at + known - 1] >> 31;
  }
  return result;
}

function monthsDaysNanos({ values }: FixedVector, rows: number): Int32Array {
  const result = new Int32Array(rows * 4);
  for (let row = 0; row < rows; row++) {
    // Nanoseconds outgrow a double, so each limb of the microseconds is multiplied apart.
    const micros = values[row * 3 + 2];
    const lowNanos = (micros >>> 0) * 1000;
    result[row * 4] = values[row * 3];
    result[row * 4 + 1] = values[row * 3 + 1];
    result[row * 4 + 2] = lowNanos;
    result[row * 4 + 3] = Math.floor(micros / LIMB) * 1000 + Math.floor(lowNanos / LIMB);
  }
  return result;
}

export function textLength({ offsets, codes, validity }: TextVector, row: number): number {
  if (validity && validity[row] === 0) return 0;
  const entry = codes ? codes[row] : row;
  return offsets[entry + 1] - offsets[entry];
}

/** One entry a row, starting at offset 0. */
function plainText(vector: TextVector, rows: number): Contents {
  if (!vector.codes && !vector.validity && vector.offsets[0] === 0) {
    const offsets = vector.offsets.subarray(0, rows + 1);
    return { offsets, values: vector.bytes.subarray(0, offsets[rows]) };
  }
  const offsets = new Int32Array(rows + 1);
  for (let row = 0; row < rows; row++) offsets[row + 1] = offsets[row] + textLength(vector, row);

  const { codes, bytes: source } = vector;
  const [first, last] = [vector.offsets[0], vector.offsets[rows]];
  if (!codes && last - first === offsets[rows])
    return { offsets, values: source.subarray(first, last) };

  const bytes = new Uint8Array(offsets[rows]);
  for (let row = 0; row < rows; row++) {
    let from = vector.offsets[codes ? codes[row] : row];
    for (let to = offsets[row]; to < offsets[row + 1]; to++) bytes[to] = source[from++];
  }
  return { offsets, values: bytes };
}
