// How saved rows cross from node to node. When a run of buckets is asked for, each batch carries
// its rows' buckets as a last column, so that the reader need not hash them again.

import { assert, defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import {
  type ExchangeMessage,
  type FetchRequest,
  MESSAGE_BYTES,
  NO_MORSEL,
} from '../../shared/task/exchange.ts';
import { BUCKETS } from '../../shared/task/routing.ts';
import { startTimer } from '../../shared/task/timers.ts';
import { countedMessage } from '../../shared/task/transfer.ts';
import { ALL_BUCKETS, bucketStart, type Chunk, chunkOf } from '../../shared/vectors/chunk.ts';
import { decodeBatch, encodeBatch } from '../../shared/vectors/ipc.ts';
import { splitBySize } from '../../shared/vectors/size.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Vector } from '../../shared/vectors/vector.ts';
import { isResident, pieceOf, projectChunk, type SavedChunk, walk } from '../spill/saved-rows.ts';
import type { SavedBuffer } from './saved-buffer.ts';

export type BufferRequest = Extract<FetchRequest, { kind: 'buffer' }>;

export function* sendChunks(
  buffer: SavedBuffer,
  request: BufferRequest,
): Generator<ExchangeMessage> {
  const [firstBucket, endBucket] = request.buckets ?? ALL_BUCKETS;
  const { chunks } = buffer;
  for (let at = 0; at < chunks.length; at++) {
    const end = bucketStart(chunks[at], endBucket);
    for (let row = bucketStart(chunks[at], firstBucket); row < end; ) {
      const started = startTimer();
      // The chunk is looked up for each message, since it may have been spilled meanwhile.
      const { batch, rows } = encodeNext(chunks[at], row, end, request, buffer.memory);
      row += rows;
      yield countedMessage({ batch, morsel: NO_MORSEL }, started);
      if (buffer.isReleased) throw new ShoalError('queryCanceled', 'the query has ended');
    }
  }
}

/** As many of the rows from `first` to `last` as suit one message. */
function encodeNext(
  whole: SavedChunk,
  first: number,
  last: number,
  { buckets, columns }: BufferRequest,
  memory: Allocator,
): { batch: Uint8Array; rows: number } {
  const chunk = columns ? projectChunk(whole, columns) : whole;
  const pieces = walk([pieceOf(chunk, first, last)], memory);
  try {
    const { batch, start, end } = defined(pieces.next().value ?? undefined, 'rows to send');
    // What was read from disk is of about the right size already.
    const [[, stop]] = splitBySize(batch, start, end, MESSAGE_BYTES * (isResident(chunk) ? 1 : 2));
    const { rows, columns: values } = sliceBatch(batch, start, stop);
    const sent = buckets ? [...values, bucketColumn(chunk, first, first + rows)] : values;
    return { batch: encodeBatch({ rows, columns: sent }), rows };
  } finally {
    pieces.return();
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

function bucketColumn(chunk: SavedChunk, start: number, end: number): Vector {
  const values = new Int8Array(end - start);
  for (let bucket = 1; bucket < BUCKETS; bucket++) {
    const from = Math.max(bucketStart(chunk, bucket), start);
    const to = bucketStart(chunk, bucket + 1);
    if (from < to) values.fill(bucket, from - start, to - start);
  }
  return { class: 'int8', validity: null, values };
}
