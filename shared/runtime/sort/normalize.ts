import type { Allocator } from '../../memory/allocator.ts';
import { intervalDays, intervalRest } from '../../types/interval.ts';
import type { Shape, ValueClass } from '../../types/value-class.ts';
import { allocateValues } from '../../vectors/allocate.ts';
import { GATHER_VALUES, gatherValidity, isConsecutive } from '../../vectors/gather.ts';
import { rowRange, selectRows } from '../../vectors/select.ts';
import {
  type Batch,
  type FixedClass,
  type FixedVector,
  LAYOUTS,
  type Selection,
  type SortKey,
  type TextVector,
  type Validity,
  type ValueArray,
  type Vector,
} from '../../vectors/vector.ts';
import { inSteps, type Pausing } from '../steps.ts';

/**
 * A sort key's values in one form for every class, so that one comparison and one sort serve all.
 * Fixed values become `width` signed words a row, most significant first, that order as the values
 * do. For text, a row's two words are where it starts and ends in `text`.
 */
export interface NormalKey {
  readonly words: Int32Array;
  readonly width: number;
  readonly text: Uint8Array | null;
  readonly validity: Validity;
  /** 1 ascending, -1 descending. */
  readonly direction: number;
  /** 1 if NULLs come last, -1 if first. */
  readonly nullOrder: number;
}

type Encoder = (values: ValueArray, rows: number, words: Int32Array) => void;

/** Flipping it makes an unsigned word order as a signed one. */
const SIGN = 1 << 31;

function writeInt53(value: number, words: Int32Array, at: number): void {
  words[at] = Math.floor(value / 0x1_0000_0000);
  words[at + 1] = value ^ SIGN;
}

const encodeSmallIntegers: Encoder = (values, _rows, words) => words.set(values);

const encodeInt53: Encoder = (values, rows, words) => {
  for (let row = 0; row < rows; row++) writeInt53(values[row], words, row * 2);
};

const encodeInt64: Encoder = (limbs, rows, words) => {
  for (let at = 0; at < rows * 2; at += 2) {
    words[at] = limbs[at + 1];
    words[at + 1] = limbs[at] ^ SIGN;
  }
};

const encodeInt128: Encoder = (limbs, rows, words) => {
  for (let at = 0; at < rows * 4; at += 4) {
    words[at] = limbs[at + 3];
    for (let word = 1; word < 4; word++) words[at + word] = limbs[at + 3 - word] ^ SIGN;
  }
};

const encodeFloat64: Encoder = (values, rows, words) => {
  const bits = new Int32Array(values.buffer, values.byteOffset, rows * 2);
  for (let row = 0, at = 0; row < rows; row++, at += 2) {
    const value = values[row];
    if (Number.isNaN(value) || value === 0) {
      words[at] = value === 0 ? 0 : ~SIGN;
      words[at + 1] = SIGN;
    } else {
      // The magnitude of a negative number orders backwards.
      const negative = bits[at + 1] >> 31;
      words[at] = bits[at + 1] ^ (negative >>> 1);
      words[at + 1] = bits[at] ^ negative ^ SIGN;
    }
  }
};

/** By length, in whole days and the microseconds left, as intervals are hashed. */
const encodeInterval: Encoder = (parts, rows, words) => {
  for (let row = 0, at = 0; row < rows; row++, at += 3) {
    const micros = parts[at + 2];
    writeInt53(intervalDays(parts[at], parts[at + 1], micros), words, row * 4);
    writeInt53(intervalRest(micros), words, row * 4 + 2);
  }
};

const ENCODINGS: Readonly<Record<FixedClass, { width: number; encode: Encoder }>> = {
  int8: { width: 1, encode: encodeSmallIntegers },
  int16: { width: 1, encode: encodeSmallIntegers },
  int32: { width: 1, encode: encodeSmallIntegers },
  int53: { width: 2, encode: encodeInt53 },
  int64: { width: 2, encode: encodeInt64 },
  int128: { width: 4, encode: encodeInt128 },
  float64: { width: 2, encode: encodeFloat64 },
  interval: { width: 4, encode: encodeInterval },
};

/** Text is not copied: the keys are good only as long as the selection's vectors. */
export function normalizeKeys(
  { rows, columns }: Selection,
  keys: readonly SortKey[],
  memory: Allocator,
): NormalKey[] {
  return keys.map((key) => {
    const { vector, indexes } = columns[key.column];
    const normal = allocateKey(vector, key, rows, memory);
    fillKey(normal, vector, indexes, rows, memory);
    return normal;
  });
}

/** `keysOf`, with pauses. */
export function* keysInSteps(
  { rows, columns }: Batch,
  keys: readonly SortKey[],
  memory: Allocator,
): Pausing<NormalKey[]> {
  const normal = keys.map((key) => allocateKey(columns[key.column], key, rows, memory));
  if (keys.length === 0) return normal;
  yield* inSteps(rows, (from, to) => {
    const indexes = rowRange(from, to, memory);
    for (const [at, { words, width, validity }] of normal.entries()) {
      const part = {
        words: words.subarray(from * width),
        validity: validity?.subarray(from) ?? null,
      };
      fillKey(part, columns[keys[at].column], indexes, to - from, memory);
    }
    memory.free(indexes);
  });
  return normal;
}

function allocateKey(vector: Vector, key: SortKey, rows: number, memory: Allocator): NormalKey {
  const width = widthOf(vector.class);
  return {
    words: memory.allocate(Int32Array, rows * width),
    width,
    text: vector.class === 'text' ? vector.bytes : null,
    validity: vector.validity && memory.allocate(Uint8Array, rows),
    direction: key.descending ? -1 : 1,
    nullOrder: key.nullsFirst ? -1 : 1,
  };
}

function fillKey(
  { words, validity }: Pick<NormalKey, 'words' | 'validity'>,
  vector: Vector,
  indexes: Int32Array,
  rows: number,
  memory: Allocator,
): void {
  if (vector.class === 'text') locateText(vector, indexes, rows, words);
  else encodeFixed(vector, indexes, rows, words, memory);
  if (vector.validity && validity) gatherValidity(vector.validity, indexes, rows, validity, 0);
}

/** The keys of all of a batch's rows. */
export function keysOf(batch: Batch, keys: readonly SortKey[], memory: Allocator): NormalKey[] {
  const all = rowRange(0, batch.rows, memory);
  const normal = normalizeKeys(selectRows(batch, all), keys, memory);
  memory.free(all);
  return normal;
}

export function ascending(column: number): SortKey {
  return { column, descending: false, nullsFirst: false };
}

/** What a sort takes for each row, beside its values: its keys, its number and the radix arrays. */
export function sortBytesPerRow(shapes: readonly Pick<Shape, 'class'>[], keys: readonly SortKey[]) {
  const words = keys.reduce((sum, { column }) => sum + widthOf(shapes[column].class), 4);
  return words * Int32Array.BYTES_PER_ELEMENT + keys.length;
}

function widthOf(valueClass: ValueClass): number {
  return valueClass === 'text' ? 2 : ENCODINGS[valueClass].width;
}

export function freeKeys(keys: readonly NormalKey[], memory: Allocator): void {
  for (const { words, validity } of keys) {
    memory.free(words);
    if (validity) memory.free(validity);
  }
}

function encodeFixed(
  vector: FixedVector,
  indexes: Int32Array,
  rows: number,
  words: Int32Array,
  memory: Allocator,
): void {
  const { encode } = ENCODINGS[vector.class];
  if (isConsecutive(indexes, rows)) {
    const { stride } = LAYOUTS[vector.class];
    encode(vector.values.subarray(indexes[0] * stride, (indexes[0] + rows) * stride), rows, words);
    return;
  }
  const values = allocateValues(vector.class, rows, memory);
  GATHER_VALUES[vector.class](vector.values, indexes, rows, values, 0);
  encode(values, rows, words);
  memory.free(values);
}

function locateText(vector: TextVector, indexes: Int32Array, rows: number, words: Int32Array) {
  const { offsets, codes } = vector;
  for (let row = 0; row < rows; row++) {
    const entry = codes === null ? indexes[row] : codes[indexes[row]];
    words[row * 2] = offsets[entry];
    words[row * 2 + 1] = offsets[entry + 1];
  }
}
