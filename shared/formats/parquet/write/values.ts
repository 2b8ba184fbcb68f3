import { scratch } from './scratch.ts';

/** Codes have 16 bits, and a table of them needs one more value for its empty slots. */
export const MAX_DICTIONARY_ENTRIES = 2 ** 16 - 1;

export interface Dictionary {
  readonly entries: Values;
  readonly codes: Uint16Array;
}

export interface Extremes {
  /** Copies of the least and the greatest value other than NaN, as statistics hold them. */
  readonly range: readonly [Uint8Array, Uint8Array] | undefined;
  readonly nans: number;
}

/** Values of a leaf in its physical type, without NULLs. They and all they give lie in `scratch`. */
export interface Values {
  readonly count: number;
  slice(start: number, end: number): Values;
  pick(places: Int32Array): Values;
  /** In the PLAIN encoding. */
  plain(): Uint8Array;
  plainBytes(): number;
  /** Of one or more values. */
  extremes(): Extremes;
  /** Gives up as soon as it has met more distinct values than that. */
  dictionary(maxEntries: number): Dictionary | undefined;
}

/**
 * The last arguments of a kernel that fills `codes`. Its table stays at most a quarter full, since
 * a second probe is a missed branch.
 */
export function codingArguments(maxEntries: number, codes: Uint16Array): number[] {
  const bits = 34 - Math.clz32(maxEntries);
  const slots = scratch.allocate(Uint16Array, 2 ** bits).fill(0);
  return [slots.byteOffset, bits, maxEntries, codes.byteOffset];
}
