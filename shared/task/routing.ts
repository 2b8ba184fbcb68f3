import type { SqlType } from '../types/sql-type.ts';
import type { SortKey } from '../vectors/vector.ts';

/** Rows are partitioned into buckets, as a rule by the top bits of their hash. */
export const BUCKET_BITS = 8;
export const BUCKETS = 1 << BUCKET_BITS;

/** A half-open run of buckets. */
export type BucketRun = readonly [first: number, end: number];

/** The run of buckets that belongs to the node at `position` among `nodes`. */
export function bucketsOfNode(position: number, nodes: number): BucketRun {
  return [Math.floor((BUCKETS * position) / nodes), Math.floor((BUCKETS * (position + 1)) / nodes)];
}

/** The buckets that are in both runs, which may be none. */
export function overlap(a: BucketRun, b: BucketRun): BucketRun {
  const first = Math.max(a[0], b[0]);
  return [first, Math.max(first, Math.min(a[1], b[1]))];
}

/** Puts rows into buckets other than by hash. Each row gets a number, which indexes `buckets`. */
export type Routing = { readonly buckets: readonly number[] } & (
  | /** Iceberg's bucket of the value. The last number is for NULL. */
  { readonly by: 'distkey'; readonly column: number; readonly type: SqlType }
  /** The value itself, a small integer. */
  | { readonly by: 'value'; readonly column: number }
  /** How many of the bounds sort before the row. They are an encoded batch of the keys, in order. */
  | { readonly by: 'range'; readonly keys: readonly SortKey[]; readonly bounds: Uint8Array }
  /** Each number in turn. */
  | { readonly by: 'turn' }
  /** Always 0. */
  | { readonly by: 'nothing' }
);
