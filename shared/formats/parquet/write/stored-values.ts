// From a vector of any class to the values of a leaf's physical type.

import { assert, defined } from '../../../errors/assert.ts';
import { ShoalError } from '../../../errors/shoal-error.ts';
import { isWide } from '../../../types/value-class.ts';
import { type FixedVector, LAYOUTS, type Vector } from '../../../vectors/vector.ts';
import { viewOf } from '../../data-view.ts';
import { ByteValues } from './byte-values.ts';
import type { Leaf } from './leaves.ts';
import { scratch } from './scratch.ts';
import type { Values } from './values.ts';
import { WordValues } from './word-values.ts';

const LIMB = 2 ** 32;

function copyOf<T extends Int32Array | Float32Array>(target: T, source: ArrayLike<number>): T {
  target.set(source);
  return target;
}

function wordsOf({ buffer, byteOffset, byteLength }: Float32Array | Float64Array): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

function splitInt53(values: Float64Array, count: number, limbs: Int32Array): void {
  for (let at = 0; at < count; at++) {
    limbs[2 * at] = values[at];
    limbs[2 * at + 1] = Math.floor(values[at] / LIMB);
  }
}

/** Cuts limbs off, or adds those that extend the sign. */
function resized(limbs: Int32Array, from: number, to: number, rows: number): Int32Array {
  if (from === to) return limbs.subarray(0, rows * to);
  const out = scratch.allocate(Int32Array, rows * to);
  for (let limb = 0; limb < to; limb++) {
    const shift = limb < from ? 0 : 31;
    let source = Math.min(limb, from - 1);
    for (let at = limb; at < out.length; at += to, source += from) out[at] = limbs[source] >> shift;
  }
  return out;
}

/** Whole numbers in two's complement, with `stride` limbs each. */
function limbsOf({ class: name, values }: FixedVector, rows: number, stride: number): Int32Array {
  if (values instanceof Int32Array) {
    return resized(values, isWide(name) ? LAYOUTS[name].stride : 1, stride, rows);
  }
  if (stride === 1 || name !== 'int53') {
    const words = copyOf(scratch.allocate(Int32Array, rows), values.subarray(0, rows));
    return resized(words, 1, stride, rows);
  }
  const limbs = scratch.allocate(Int32Array, 2 * rows);
  splitInt53(doublesOf(values), rows, limbs);
  return resized(limbs, 2, stride, rows);
}

function doublesOf(values: FixedVector['values']): Float64Array {
  assert(values instanceof Float64Array, 'the class is held in doubles');
  return values;
}

function decimalBytes(vector: FixedVector, rows: number, length: number): Uint8Array {
  const limbs = limbsOf(vector, rows, 4);
  const lowestFirst = new Uint8Array(limbs.buffer, limbs.byteOffset, limbs.byteLength);
  const bytes = scratch.allocate(Uint8Array, rows * length);
  for (let row = 0, to = 0; row < rows; row++) {
    for (let at = length - 1; at >= 0; at--) bytes[to++] = lowestFirst[16 * row + at];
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
  return new ByteValues({ bytes, offsets, isFixed: true, isSigned }, scratch.countingUp(rows));
}

/** A value for every row, an arbitrary one for a NULL. */
function valuesOfRows(vector: Vector, rows: number, leaf: Leaf): Values {
  const { physical } = leaf;
  if (vector.class === 'text') {
    const { bytes, offsets, codes } = vector;
    const chosen = codes
      ? copyOf(scratch.allocate(Int32Array, rows), codes.subarray(0, rows))
      : scratch.countingUp(rows);
    const isFixed = physical !== 'BYTE_ARRAY';
    return new ByteValues({ bytes, offsets, isFixed, isSigned: false }, chosen);
  }
  switch (physical) {
    case 'BOOLEAN':
    case 'INT32':
      return new WordValues(physical, limbsOf(vector, rows, 1));
    case 'INT64':
      return new WordValues(physical, limbsOf(vector, rows, 2));
    case 'FLOAT': {
      const floats = copyOf(scratch.allocate(Float32Array, rows), vector.values.subarray(0, rows));
      return new WordValues(physical, wordsOf(floats));
    }
    case 'DOUBLE':
      return new WordValues(physical, wordsOf(doublesOf(vector.values).subarray(0, rows)));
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
