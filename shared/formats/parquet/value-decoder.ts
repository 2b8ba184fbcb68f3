import type { Range } from '../../types/range.ts';
import type { Vector } from '../../vectors/vector.ts';

export interface DecodedChunk {
  readonly vector: Vector;
  /** For exact types: true bounds on the values, unless there are none. */
  readonly extent: Range | undefined;
}

export interface Nulls {
  readonly validity: Uint8Array;
  /** For each row, and for the end: how many values come before it. */
  readonly ranks: Int32Array;
}

/** Collects the values of a chunk densely, page by page, and makes room for the NULLs last. */
export interface ValueDecoder {
  setDictionary(plain: Uint8Array, count: number): void;
  appendPlain(plain: Uint8Array, count: number): void;
  /** The codes are known to lie within the dictionary. `shortCodes` has two bytes of each. */
  appendCodes(codes: Int32Array, shortCodes: Uint8Array): void;
  finish(nulls: Nulls | undefined): DecodedChunk;
}
