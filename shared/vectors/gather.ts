// Kernels that copy the rows named by `indexes` to consecutive rows of a target, from row `at`.
// The loops look alike on purpose: V8 specialises a function to the array kinds that it has seen,
// and one loop shared by all kinds runs six times slower. The commonest are unrolled, which saves
// two fifths of their time, since V8 reloads each array's address and length on every turn. The odd
// rows go first: code that V8 optimises within a loop can fall out at the next one on every call.

import { copyTexts, MAX_SPANS } from './spans.ts';
import type { TextVector, ValueArray } from './vector.ts';

type Kernel<T> = (from: T, indexes: Int32Array, rows: number, to: T, at: number) => void;

/** From this size, a native copy repays its call. */
const MIN_NATIVE_ROWS = 64;

const spans = new Int32Array(2 * MAX_SPANS);

/** Whether the indexes count up by one, so that a native copy can stand for a gather. */
export function isConsecutive(indexes: Int32Array, rows: number): boolean {
  if (rows < MIN_NATIVE_ROWS) return false;
  const first = indexes[0];
  if (indexes[rows - 1] !== first + rows - 1) return false;
  for (let next = 0; next < rows; next += 4) {
    const k = Math.min(next, rows - 4);
    const row = (first + k) | 0;
    const astray =
      (indexes[k] ^ row) |
      (indexes[k + 1] ^ (row + 1)) |
      (indexes[k + 2] ^ (row + 2)) |
      (indexes[k + 3] ^ (row + 3));
    if (astray !== 0) return false;
  }
  return true;
}

export const gatherValidity: Kernel<Uint8Array> = (from, indexes, rows, to, at) => {
  for (let k = 0; k < rows; k++) to[at + k] = from[indexes[k]];
};

const gatherInt8: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  let k = 0;
  for (; k < (rows & 3); k++) to[at + k] = from[indexes[k]];
  for (; k < rows; k += 4) {
    to[at + k] = from[indexes[k]];
    to[at + k + 1] = from[indexes[k + 1]];
    to[at + k + 2] = from[indexes[k + 2]];
    to[at + k + 3] = from[indexes[k + 3]];
  }
};

const gatherInt16: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  let k = 0;
  for (; k < (rows & 3); k++) to[at + k] = from[indexes[k]];
  for (; k < rows; k += 4) {
    to[at + k] = from[indexes[k]];
    to[at + k + 1] = from[indexes[k + 1]];
    to[at + k + 2] = from[indexes[k + 2]];
    to[at + k + 3] = from[indexes[k + 3]];
  }
};

const gatherInt32: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  let k = 0;
  for (; k < (rows & 3); k++) to[at + k] = from[indexes[k]];
  for (; k < rows; k += 4) {
    to[at + k] = from[indexes[k]];
    to[at + k + 1] = from[indexes[k + 1]];
    to[at + k + 2] = from[indexes[k + 2]];
    to[at + k + 3] = from[indexes[k + 3]];
  }
};

const gatherFloat64: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  let k = 0;
  for (; k < (rows & 3); k++) to[at + k] = from[indexes[k]];
  for (; k < rows; k += 4) {
    to[at + k] = from[indexes[k]];
    to[at + k + 1] = from[indexes[k + 1]];
    to[at + k + 2] = from[indexes[k + 2]];
    to[at + k + 3] = from[indexes[k + 3]];
  }
};

const gatherInt64: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  for (let k = 0, out = at * 2; k < rows; k++, out += 2) {
    const source = indexes[k] * 2;
    to[out] = from[source];
    to[out + 1] = from[source + 1];
  }
};

const gatherInt128: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  for (let k = 0, out = at * 4; k < rows; k++, out += 4) {
    const source = indexes[k] * 4;
    to[out] = from[source];
    to[out + 1] = from[source + 1];
    to[out + 2] = from[source + 2];
    to[out + 3] = from[source + 3];
  }
};

const gatherInterval: Kernel<ValueArray> = (from, indexes, rows, to, at) => {
  for (let k = 0, out = at * 3; k < rows; k++, out += 3) {
    const source = indexes[k] * 3;
    to[out] = from[source];
    to[out + 1] = from[source + 1];
    to[out + 2] = from[source + 2];
  }
};

export const GATHER_VALUES = {
  int8: gatherInt8,
  int16: gatherInt16,
  int32: gatherInt32,
  int53: gatherFloat64,
  int64: gatherInt64,
  int128: gatherInt128,
  float64: gatherFloat64,
  interval: gatherInterval,
} as const;

/** Extends `ends`, whose entry `at` is set, by the rows' lengths, and gives the last end. */
export function gatherOffsets(
  { offsets, codes }: TextVector,
  indexes: Int32Array,
  rows: number,
  ends: Int32Array,
  at: number,
): number {
  let end = ends[at];
  for (let k = 0; k < rows; k++) {
    const entry = codes === null ? indexes[k] : codes[indexes[k]];
    end += offsets[entry + 1] - offsets[entry];
    ends[at + k + 1] = end;
  }
  return end;
}

/** Copies the rows' text to consecutive bytes. It may spoil the rest of `to`. */
export function gatherText(
  { bytes, offsets, codes }: TextVector,
  indexes: Int32Array,
  rows: number,
  to: Uint8Array,
  byteOffset: number,
): void {
  for (let first = 0, out = byteOffset; first < rows; first += MAX_SPANS) {
    const count = Math.min(MAX_SPANS, rows - first);
    for (let k = 0; k < count; k++) {
      const entry = codes === null ? indexes[first + k] : codes[indexes[first + k]];
      spans[2 * k] = offsets[entry];
      spans[2 * k + 1] = offsets[entry + 1];
    }
    out = copyTexts({ bytes, spans }, count, to, out);
  }
}
