// From a vector of any class to the values of a leaf's physical type.

import { defined } from '../../../errors/assert.ts';
import { ShoalError } from '../../../errors/shoal-error.ts';
import {
  type FixedVector,
  LAYOUTS,
  type TextVector,
  type Vector,
} from '../../../vectors/vector.ts';
import { viewOf } from '../../data-view.ts';
import { ByteValues } from './byte-values.ts';
import type { Leaf } from './leaves.ts';
import { endOf, scratch } from './scratch.ts';
import type { Values } from './values.ts';
import { WordValues } from './word-values.ts';

const LIMB = 2 ** 32;

/** 0, 1, 2 and so on. */
let counting = new Int32Array(0);

function allOf(count: number): Int32Array {
  if (counting.length < count) counting = new Int32Array(2 * count).map((_, at) => at);
  return scratch.copy(Int32Array, counting.subarray(0, count));
}

/** The low 4 or 8 bytes of whole numbers, in two's complement. */
function integersOf({ class: name, values }: FixedVector, rows: number, size: number): Int32Array {
  const { stride } = LAYOUTS[name];
  const source = values.subarray(0, rows * stride);
  const sourceSize = stride * values.BYTES_PER_ELEMENT;
  if (sourceSize === size && name !== 'int53') return scratch.copy(Int32Array, source);
  const from = scratch.copy(Uint8Array, source);
  const words = scratch.allocate(Int32Array, (rows * size) / 4);
  const convert = scratch.kernels[name === 'int53' ? 'truncateDoubles' : 'resizeIntegers'];
  convert(from.byteOffset, endOf(from), sourceSize, words.byteOffset, size);
  return words;
}

function decimalBytes(vector: FixedVector, rows: number, length: number): Uint8Array {
  const size = vector.class === 'int128' ? 16 : 8;
  const { buffer, byteOffset } = size === 16 ? vector.values : integersOf(vector, rows, size);
  const lowestFirst = new Int8Array(buffer, byteOffset, rows * size);
  const bytes = scratch.allocate(Uint8Array, rows * length);
  for (let from = 0, to = 0; to < bytes.length; from += size) {
    const sign = lowestFirst[from + size - 1] >> 7;
    for (let at = length - 1; at >= 0; at--)
      bytes[to++] = at < size ? lowestFirst[from + at] : sign;
  }
  return bytes;
}

/** A table keeps microseconds in 64 bits. Parquet's own type has unsigned milliseconds in 32. */
function intervalBytes({ values, validity }: FixedVector, rows: number, leaf: Leaf): Uint8Array {
  const length = defined(leaf.length, 'length');
  const bytes = scratch.allocate(Uint8Array, rows * length);
  const view = viewOf(bytes);
  for (let row = 0, to = 0; row < rows; row++, to += length) {
    if (validity?.[row] === 0) continue;
    const months = values[3 * row];
    const days = values[3 * row + 1];
    const micros = values[3 * row + 2];
    view.setInt32(to, months, true);
    view.setInt32(to + 4, days, true);
    if (leaf.converted !== 'INTERVAL') {
      view.setInt32(to + 8, micros, true);
      view.setInt32(to + 12, Math.floor(micros / LIMB), true);
    } else if (Math.min(months, days, micros) >= 0 && micros < 1000 * LIMB) {
      view.setUint32(to + 8, micros / 1000, true);
    } else {
      const message = `column "${leaf.path[0]}" has an interval that Parquet cannot hold: a part is negative, or its time is over 1193 hours`;
      throw new ShoalError('intervalFieldOverflow', message, { hint: 'Cast it to VARCHAR.' });
    }
  }
  return bytes;
}

function fixedLengthValues(vector: FixedVector, rows: number, leaf: Leaf): Values {
  const length = defined(leaf.length, 'length');
  const isSigned = vector.class !== 'interval';
  const bytes = isSigned ? decimalBytes(vector, rows, length) : intervalBytes(vector, rows, leaf);
  const offsets = scratch.allocate(Int32Array, rows + 1);
  for (let row = 0; row <= rows; row++) offsets[row] = row * length;
  return new ByteValues({ bytes, offsets, isFixed: true, isSigned }, allOf(rows));
}

function checkLengths({ offsets, codes, validity }: TextVector, rows: number, leaf: Leaf): void {
  for (let row = 0; row < rows; row++) {
    const entry = codes ? codes[row] : row;
    const length = offsets[entry + 1] - offsets[entry];
    if (length === leaf.length || validity?.[row] === 0) continue;
    const message = `column "${leaf.path[0]}" takes values of ${leaf.length} bytes, not of ${length}`;
    throw new ShoalError('stringDataLengthMismatch', message);
  }
}

function stringValues(vector: TextVector, rows: number, leaf: Leaf): Values {
  if (leaf.field.fixedBytes) checkLengths(vector, rows, leaf);
  const { bytes, offsets, codes } = vector;
  let entries = rows;
  const chosen = codes ? scratch.allocate(Int32Array, rows) : allOf(rows);
  if (codes) {
    chosen.set(codes.subarray(0, rows));
    entries = 0;
    for (let row = 0; row < rows; row++) entries = Math.max(entries, chosen[row] + 1);
  }
  const strings = {
    bytes: scratch.copy(Uint8Array, bytes.subarray(offsets[0], offsets[entries])),
    offsets: scratch.copy(Int32Array, offsets.subarray(0, entries + 1)),
    isFixed: leaf.physical !== 'BYTE_ARRAY',
    isSigned: false,
  };
  return new ByteValues(strings, chosen);
}

/** A value for every row, an arbitrary one for a NULL. */
function valuesOfRows(vector: Vector, rows: number, leaf: Leaf): Values {
  const { physical } = leaf;
  if (vector.class === 'text') return stringValues(vector, rows, leaf);
  switch (physical) {
    case 'BOOLEAN':
    case 'INT32':
      return new WordValues(physical, integersOf(vector, rows, 4));
    case 'INT64':
      return new WordValues(physical, integersOf(vector, rows, 8));
    case 'FLOAT': {
      const floats = scratch.allocate(Float32Array, rows);
      floats.set(vector.values.subarray(0, rows));
      return new WordValues(physical, new Int32Array(floats.buffer, floats.byteOffset, rows));
    }
    case 'DOUBLE':
      return new WordValues(physical, scratch.copy(Int32Array, vector.values.subarray(0, rows)));
    default:
      return fixedLengthValues(vector, rows, leaf);
  }
}

export function storedValues(vector: Vector, rows: number, leaf: Leaf): Values {
  const values = valuesOfRows(vector, rows, leaf);
  const { validity } = vector;
  if (!validity) return values;
  const places = scratch.allocate(Int32Array, rows);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    places[count] = row;
    count += validity[row];
  }
  return count === rows ? values : values.pick(places.subarray(0, count));
}
