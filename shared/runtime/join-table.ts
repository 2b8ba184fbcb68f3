import type { Vector } from '../vectors/vector.ts';

/**
 * The build side of a join, as compiled code probes it. Rows count from 1: row 0 ends a chain, and
 * is the NULL row of an outer join. A key's chain starts at `heads[key - base]` if `direct`, where
 * it holds that key alone, else at `heads[(hash >>> shift) - base]`. A slot outside `heads` has no
 * chain. Text has codes only in a column of few values that is no key.
 */
export interface JoinTable {
  readonly rows: number;
  /** Those whose key can match. */
  readonly keyedRows: number;
  readonly columns: readonly Vector[];
  readonly heads: Int32Array;
  readonly next: Int32Array;
  readonly direct: boolean;
  /** Direct keys count up by one: a key's row is `key - base + 1`, and there are no `heads`. */
  readonly consecutive: boolean;
  /**
   * Empty, unless direct keys are sparse. Then bit `key - base` is set for each, and a key's slot
   * is its word's rank, plus the number of bits before its own in that word.
   */
  readonly bits: Int32Array;
  readonly ranks: Int32Array;
  /** The least key, or the first slot of this node's buckets. */
  readonly base: number;
  /** From 1 to 31. */
  readonly shift: number;
  /** No chain has a second row, so `next` need not be read. */
  readonly unique: boolean;
  /** Set to 1 by probes, if the table tracks matches; else empty. */
  readonly matched: Int8Array;
  /** The same probes will meet another block of the build side, so it is too soon to give up on one. */
  readonly hasMoreBlocks: boolean;
}

/**
 * A join's keys as a set of bits, to drop rows early; it may pass a key that is not there. A key's
 * bit is `key - min` if `direct`, else `hash >>> shift`. Bit `i` is `bits[i >>> 5] >>> (i & 31)`.
 */
export interface KeyFilter {
  readonly bits: Int32Array;
  /** If there are few enough hashed keys, their whole hashes, to confirm a bit by; else empty. */
  readonly hashes: Int32Array;
  readonly direct: boolean;
  /** The least and greatest key, if the keys are narrow integers; else -Infinity and Infinity. */
  readonly min: number;
  readonly max: number;
  readonly shift: number;
  /** How many rows gave a key. */
  readonly keys: number;
}
