import type { ValueClass } from '../types/value-class.ts';

/** The most rows that pass between the stages of a segment at a time. Tests ask for few. */
export const BATCH_ROWS = process.env.SHOAL_TINY_BATCHES === '1' ? 4 : 2048;

export type FixedClass = Exclude<ValueClass, 'text'>;
export type ValueArray = Int8Array | Int16Array | Int32Array | Float64Array;

/**
 * The array behind each class, and its elements per value. Wide integers are little-endian
 * two's-complement limbs; an interval is months, days and microseconds.
 */
export const LAYOUTS = {
  int8: { array: Int8Array, stride: 1 },
  int16: { array: Int16Array, stride: 1 },
  int32: { array: Int32Array, stride: 1 },
  int53: { array: Float64Array, stride: 1 },
  int64: { array: Int32Array, stride: 2 },
  int128: { array: Int32Array, stride: 4 },
  float64: { array: Float64Array, stride: 1 },
  interval: { array: Float64Array, stride: 3 },
} as const satisfies Record<FixedClass, unknown>;

/** One byte a row, 1 for a value and 0 for NULL; null if no row is NULL. */
export type Validity = Uint8Array | null;

/** Under a NULL lies an arbitrary value. An `int53` may be -0, which means 0. */
export interface FixedVector {
  readonly class: FixedClass;
  readonly validity: Validity;
  readonly values: ValueArray;
}

/**
 * Entry `e` is the UTF-8 in `bytes` from `offsets[e]` to `offsets[e + 1]`. Row `r` is entry
 * `codes[r]`, or entry `r` if there are no codes. A NULL row still has an entry.
 */
export interface TextVector {
  readonly class: 'text';
  readonly validity: Validity;
  readonly bytes: Uint8Array;
  readonly offsets: Int32Array;
  readonly codes: Uint16Array | null;
}

/** Plain data, so one in pool memory goes to another thread by reference. Never a `Buffer`. */
export type Vector = FixedVector | TextVector;

export interface Batch {
  readonly rows: number;
  readonly columns: readonly Vector[];
}

/** Row `k` of a selected column is row `indexes[k]` of its vector. Columns share index arrays. */
export interface SelectedColumn {
  readonly vector: Vector;
  readonly indexes: Int32Array;
}

/** What a segment hands to its sink: at most `BATCH_ROWS` rows, valid until it resumes. */
export interface Selection {
  readonly rows: number;
  readonly columns: readonly SelectedColumn[];
}

export interface SortKey {
  readonly column: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}
