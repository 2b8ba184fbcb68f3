// Loops that look alike are kept apart on purpose: each sees one kind of array.

import { assert } from '../../errors/assert.ts';
import type { ValueArray } from '../../vectors/vector.ts';

type Gatherable = ValueArray | Uint16Array;

function gatherInt8(from: Int8Array, indexes: Int32Array, out: Int8Array): void {
  for (let i = indexes.length - 1; i >= 0; i--) out[i] = from[indexes[i]];
}

function gatherInt16(from: Int16Array, indexes: Int32Array, out: Int16Array): void {
  for (let i = indexes.length - 1; i >= 0; i--) out[i] = from[indexes[i]];
}

function gatherUint16(from: Uint16Array, indexes: Int32Array, out: Uint16Array): void {
  for (let i = indexes.length - 1; i >= 0; i--) out[i] = from[indexes[i]];
}

function gatherInt32(from: Int32Array, indexes: Int32Array, out: Int32Array, stride: number): void {
  for (let part = 0; part < stride; part++) {
    for (let i = indexes.length - 1; i >= 0; i--) {
      out[i * stride + part] = from[indexes[i] * stride + part];
    }
  }
}

function gatherFloat64(from: Float64Array, indexes: Int32Array, out: Float64Array, stride: number) {
  for (let part = 0; part < stride; part++) {
    for (let i = indexes.length - 1; i >= 0; i--) {
      out[i * stride + part] = from[indexes[i] * stride + part];
    }
  }
}

/**
 * Sets value `i` of `out` to value `indexes[i]` of `from`, each of `stride` elements. It works from
 * the end, so that values can be spread towards the end of their own array.
 */
export function gather(from: Gatherable, indexes: Int32Array, out: Gatherable, stride = 1): void {
  if (from instanceof Int8Array && out instanceof Int8Array) {
    gatherInt8(from, indexes, out);
  } else if (from instanceof Int16Array && out instanceof Int16Array) {
    gatherInt16(from, indexes, out);
  } else if (from instanceof Uint16Array && out instanceof Uint16Array) {
    gatherUint16(from, indexes, out);
  } else if (from instanceof Int32Array && out instanceof Int32Array) {
    gatherInt32(from, indexes, out, stride);
  } else {
    assert(from instanceof Float64Array && out instanceof Float64Array, 'arrays of one kind');
    gatherFloat64(from, indexes, out, stride);
  }
}
