// How saved rows cross from node to node. When a run of buckets is asked for, each batch carries
// its rows' buckets as a last column, so that the reader need not hash them again.

import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import {
  type ExchangeMessage,
  type FetchRequest,
  MESSAGE_BYTES,
  NO_MORSEL,
} from '../../shared/task/exchange.ts';
import { BUCKETS } from '../../shared/task/routing.ts';
import { ALL_BUCKETS, bucketStart, type Chunk, chunkOf } from '../../shared/vectors/chunk.ts';
import { decodeBatch, encodeBatch } from '../../shared/vectors/ipc.ts';
import { splitBySize } from '../../shared/vectors/size.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Vector } from '../../shared/vectors/vector.ts';
import type { SavedBuffer } from './saved-buffer.ts';

export type BufferRequest = Extract<FetchRequest, { kind: 'buffer' }>;

export function* sendChunks(
  buffer: SavedBuffer,
  { buckets, columns }: BufferRequest,
): Generator<ExchangeMessage> {
  const [firstBucket, endBucket] = buckets ?? ALL_BUCKETS;
  for (const chunk of buffer.chunks) {
    const { rows, columns: all } = chunk.batch;
    const batch = { rows, columns: columns?.map((column) => all[column]) ?? all };
    const [from, to] = [bucketStart(chunk, firstBucket), bucketStart(chunk, endBucket)];
    for (const [start, end] of splitBySize(batch, from, to, MESSAGE_BYTES)) {
      const part = sliceBatch(batch, start, end);
      const sent = buckets ? [...part.columns, bucketColumn(chunk, start, end)] : part.columns;
      yield { batch: encodeBatch({ rows: part.rows, columns: sent }), morsel: NO_MORSEL };
      if (buffer.isReleased) throw new ShoalError('queryCanceled', 'the query has ended');
    }
  }
}

export function receiveChunk(
  message: ExchangeMessage,
  request: BufferRequest,
  memory: Allocator,
): Chunk {
  const batch = decodeBatch(message.batch, memory);
  if (!request.buckets) return chunkOf(batch);
  const last = batch.columns[batch.columns.length - 1];
  assert(last.class === 'int8', 'rows come with their buckets');
  const buckets = last.values;
  const starts = memory.allocate(Int32Array, BUCKETS + 1);
  for (let bucket = 0, row = 0; bucket <= BUCKETS; bucket++) {
    while (row < batch.rows && (buckets[row] & 0xff) < bucket) row++;
    starts[bucket] = row;
  }
  memory.free(buckets);
  return chunkOf({ rows: batch.rows, columns: batch.columns.slice(0, -1) }, starts);
}

function bucketColumn(chunk: Chunk, start: number, end: number): Vector {
  const values = new Int8Array(end - start);
  for (let bucket = 1; bucket < BUCKETS; bucket++) {
    const from = Math.max(bucketStart(chunk, bucket), start);
    const to = bucketStart(chunk, bucket + 1);
    if (from < to) values.fill(bucket, from - start, to - start);
  }
  return { class: 'int8', validity: null, values };
}
