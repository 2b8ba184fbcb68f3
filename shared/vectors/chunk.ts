import type { Allocator } from '../memory/allocator.ts';
import { BUCKETS, type BucketRun } from '../task/routing.ts';
import { type Bounds, boundsOf } from './bounds.ts';
import { orderByBucket } from './bucket-order.ts';
import { hashInt32 } from './hash.ts';
import { hashRows } from './hash-rows.ts';
import { copyRows } from './select.ts';
import type { Batch } from './vector.ts';

export const ALL_BUCKETS: BucketRun = [0, BUCKETS];

/** Saved rows, ordered by bucket, so that a run of buckets is a range of rows. No text has codes. */
export interface Chunk {
  readonly batch: Batch;
  /** Where each bucket starts, then the end. Null puts every row in bucket 0. */
  readonly bucketStarts: Int32Array | null;
  /** For each column. */
  readonly bounds: readonly (Bounds | undefined)[];
}

export function chunkOf(batch: Batch, bucketStarts: Int32Array | null = null): Chunk {
  const bounds = batch.columns.map((vector) => boundsOf(vector, batch.rows));
  return { batch, bucketStarts, bounds };
}

/** What is known of a chunk without its values, which may be on disk. */
export type ChunkOutline = Chunk | (Omit<Chunk, 'batch'> & { readonly rows: number });

export function bucketStart(chunk: ChunkOutline, bucket: number): number {
  if (chunk.bucketStarts) return chunk.bucketStarts[bucket];
  if (bucket === 0) return 0;
  return 'batch' in chunk ? chunk.batch.rows : chunk.rows;
}

export type RowHasher = (batch: Batch, hashes: Int32Array) => void;

/** Each level above 0 stirs the hash anew, to part the keys that share a bucket of those below. */
export function keyHasher(keyColumns: readonly number[], level = 0): RowHasher {
  return ({ columns, rows }, hashes) => {
    const keys = keyColumns.map((column) => columns[column]);
    hashRows(keys, rows, hashes);
    if (level === 0) return;
    const salt = hashInt32(level);
    for (let row = 0; row < rows; row++) hashes[row] = hashInt32(hashes[row] ^ salt);
  };
}

/** Copies rows into a chunk, by a counting sort on the top bits of their hash. */
export function partitionBatch(
  batch: Batch,
  hasher: RowHasher,
  memory: Allocator,
  scratch: Allocator,
): Chunk {
  const hashes = scratch.allocate(Int32Array, batch.rows);
  const order = scratch.allocate(Int32Array, batch.rows);
  const bucketStarts = memory.allocate(Int32Array, BUCKETS + 1);
  hasher(batch, hashes);
  orderByBucket(hashes, bucketStarts, order);
  const chunk = chunkOf(copyRows(batch, order, memory), bucketStarts);
  scratch.free(hashes);
  scratch.free(order);
  return chunk;
}
