// Iceberg's bucket transform. It decides where a DISTKEY's rows lie, so it can never change.

import { assert } from '../../errors/assert.ts';
import type { Value } from '../../pruning/zone.ts';
import { bytesOfDatum } from '../../types/datum.ts';
import { isFloat, isNested, type SqlType } from '../../types/sql-type.ts';
import { type FixedVector, LAYOUTS, type TextVector, type Vector } from '../../vectors/vector.ts';
import { murmurBytes, murmurLong } from './murmur3.ts';
import { unscaledBytes } from './single-value.ts';

const LIMB = 2 ** 32;
const DECIMAL_BYTES = 16;
const digits = new Uint8Array(DECIMAL_BYTES);
const digitsView = new DataView(digits.buffer);

/** Intervals are left out because equal ones can have different bytes. */
export function canBucket(type: SqlType): boolean {
  return !isFloat(type) && !isNested(type) && type.kind !== 'boolean' && type.kind !== 'interval';
}

export function hashOf(value: Value, type: SqlType): number {
  if (typeof value === 'bigint' && type.kind !== 'decimal') {
    return murmurLong(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
  }
  const held = typeof value === 'bigint' ? unscaledBytes(value) : value;
  assert(typeof held === 'string' || held instanceof Uint8Array, 'the type has buckets');
  const bytes = bytesOfDatum(held);
  return murmurBytes(bytes, 0, bytes.length);
}

function toBucket(hash: number, count: number): number {
  return (hash & 0x7fffffff) % count;
}

export function bucketOf(value: Value, type: SqlType, count: number): number {
  return toBucket(hashOf(value, type), count);
}

export function bucketOfLong(low: number, high: number, count: number): number {
  return toBucket(murmurLong(low, high), count);
}

export function bucketOfBytes(
  bytes: Uint8Array,
  start: number,
  end: number,
  count: number,
): number {
  return toBucket(murmurBytes(bytes, start, end), count);
}

export function bucketOfDecimal(unscaled: bigint, count: number): number {
  const bytes = unscaledBytes(unscaled);
  return bucketOfBytes(bytes, 0, bytes.length, count);
}

/** The bucket of each of the first `rows` rows, or -1 for NULL. */
export function bucketRows(
  vector: Vector,
  rows: number,
  type: SqlType,
  count: number,
  into: Int32Array,
): void {
  if (vector.class === 'text') bucketTexts(vector, rows, count, into);
  else if (type.kind === 'decimal') bucketDecimals(vector, rows, count, into);
  else if (vector.values instanceof Float64Array) bucketDoubles(vector.values, rows, count, into);
  else if (LAYOUTS[vector.class].stride > 1) bucketLimbs(vector, rows, count, into);
  else {
    // Widened first, so that the loop sees one kind of array.
    into.set(vector.values.subarray(0, rows));
    bucketInPlace(into, rows, count);
  }
  const { validity } = vector;
  if (!validity) return;
  for (let row = 0; row < rows; row++) into[row] |= validity[row] - 1;
}

function bucketInPlace(values: Int32Array, rows: number, count: number): void {
  for (let row = 0; row < rows; row++) {
    values[row] = toBucket(murmurLong(values[row], values[row] >> 31), count);
  }
}

function bucketDoubles(values: Float64Array, rows: number, count: number, into: Int32Array): void {
  for (let row = 0; row < rows; row++) {
    into[row] = toBucket(murmurLong(values[row] | 0, Math.floor(values[row] / LIMB) | 0), count);
  }
}

function bucketLimbs(vector: FixedVector, rows: number, count: number, into: Int32Array): void {
  const { values } = vector;
  const { stride } = LAYOUTS[vector.class];
  for (let row = 0; row < rows; row++) {
    into[row] = toBucket(murmurLong(values[row * stride], values[row * stride + 1]), count);
  }
}

/** A decimal is hashed as its unscaled digits, big-endian in as few bytes as hold them. */
function bucketDecimals(vector: FixedVector, rows: number, count: number, into: Int32Array): void {
  const { values } = vector;
  const { stride } = LAYOUTS[vector.class];
  for (let row = 0; row < rows; row++) {
    const at = row * stride;
    const high = stride === 1 ? Math.floor(values[at] / LIMB) | 0 : values[at + 1];
    digitsView.setInt32(12, values[at]);
    digitsView.setInt32(8, high);
    digitsView.setInt32(4, stride === 4 ? values[at + 2] : high >> 31);
    digitsView.setInt32(0, stride === 4 ? values[at + 3] : high >> 31);
    let start = 0;
    while (start < DECIMAL_BYTES - 1 && digits[start] === (digits[start + 1] >> 7) * 0xff) start++;
    into[row] = toBucket(murmurBytes(digits, start, DECIMAL_BYTES), count);
  }
}

function bucketTexts(vector: TextVector, rows: number, count: number, into: Int32Array): void {
  const { bytes, offsets, codes } = vector;
  const entries = offsets.length - 1;
  if (codes && entries < rows) {
    const byEntry = new Int32Array(entries);
    bucketTexts({ ...vector, codes: null }, entries, count, byEntry);
    for (let row = 0; row < rows; row++) into[row] = byEntry[codes[row]];
    return;
  }
  for (let row = 0; row < rows; row++) {
    const entry = codes ? codes[row] : row;
    into[row] = toBucket(murmurBytes(bytes, offsets[entry], offsets[entry + 1]), count);
  }
}
