import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';

/** Codes have 16 bits, and a table of them needs one more value for its empty slots. */
export const MAX_DICTIONARY_ENTRIES = 2 ** 16 - 1;

export interface Dictionary {
  readonly entries: Values;
  readonly codes: Uint16Array;
}

export interface Extremes {
  /** The places of the least and the greatest value other than NaN, or -1 if there is none. */
  readonly least: number;
  readonly greatest: number;
  readonly nans: number;
}

/** Values of a leaf in its physical type, without NULLs. They last until `scratch` is reset. */
export interface Values {
  readonly count: number;
  slice(start: number, end: number): Values;
  pick(places: Int32Array): Values;
  /** What `writePlain` writes. */
  plainBytes(): number;
  writePlain(out: ByteWriter): void;
  /** A copy of one value, as statistics hold it. */
  bytesAt(place: number): Uint8Array;
  extremes(): Extremes;
  /** Gives up as soon as it has met more distinct values than that. */
  dictionary(maxEntries: number): Dictionary | undefined;
}

/** Of a hash table that stays at most a quarter full, since a second probe is a missed branch. */
export function slotBits(maxEntries: number): number {
  return 34 - Math.clz32(maxEntries);
}
