// How saved rows cross from node to node. A byte costs more to send than to convert, so whole numbers
// travel in the narrowest class that their chunk allows.

import { deserialize, serialize } from 'node:v8';
import { defined } from '../../shared/errors/assert.ts';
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
import { classOfRange, type ValueClass } from '../../shared/types/value-class.ts';
import type { Bounds } from '../../shared/vectors/bounds.ts';
import { ALL_BUCKETS, bucketStart, type Chunk } from '../../shared/vectors/chunk.ts';
import { convertVector } from '../../shared/vectors/convert.ts';
import { decodeBatch, encodeBatch } from '../../shared/vectors/ipc.ts';
import { splitBySize } from '../../shared/vectors/size.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Vector } from '../../shared/vectors/vector.ts';
import { isResident, pieceOf, projectChunk, type SavedChunk, walk } from '../spill/saved-rows.ts';
import type { SavedBuffer } from './saved-buffer.ts';

export type BufferRequest = Extract<FetchRequest, { kind: 'buffer' }>;

/** What makes a chunk of a batch again, without a look at its rows. */
interface Outline extends Omit<Chunk, 'batch'> {
  readonly classes: readonly ValueClass[];
}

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
      const { rows, ...encoded } = encodeNext(chunks[at], row, end, request, buffer.memory);
      row += rows;
      yield countedMessage({ ...encoded, morsel: NO_MORSEL }, started);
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
): { batch: Uint8Array; outline: Uint8Array; rows: number } {
  const chunk = columns ? projectChunk(whole, columns) : whole;
  const pieces = walk([pieceOf(chunk, first, last)], memory);
  try {
    const { batch, start, end } = defined(pieces.next().value ?? undefined, 'rows to send');
    // What was read from disk is of about the right size already.
    const [[, stop]] = splitBySize(batch, start, end, MESSAGE_BYTES * (isResident(chunk) ? 1 : 2));
    const { rows, columns: values } = sliceBatch(batch, start, stop);
    const { bounds } = chunk;
    const outline: Outline = {
      classes: values.map((vector) => vector.class),
      bounds,
      bucketStarts: buckets ? bucketStartsOf(chunk, first, rows) : null,
    };
    const sent = values.map((vector, at) => narrowed(vector, rows, bounds[at]));
    return { batch: encodeBatch({ rows, columns: sent }), outline: serialize(outline), rows };
  } finally {
    pieces.return();
  }
}

export function receiveChunk(message: ExchangeMessage, memory: Allocator): Chunk {
  const outline: Outline = deserialize(defined(message.outline, 'outline of saved rows'));
  const { rows, columns: sent } = decodeBatch(message.batch, memory);
  const columns = sent.map((vector, at) => {
    const restored = convertVector(vector, rows, outline.classes[at], memory);
    if (restored !== vector && vector.class !== 'text') memory.free(vector.values);
    return restored;
  });
  const bucketStarts = outline.bucketStarts && memory.allocate(Int32Array, BUCKETS + 1);
  bucketStarts?.set(outline.bucketStarts ?? []);
  return { batch: { rows, columns }, bucketStarts, bounds: outline.bounds };
}

function narrowed(vector: Vector, rows: number, bounds: Bounds | undefined): Vector {
  if (!bounds) return vector;
  return convertVector(
    vector,
    rows,
    classOfRange({ min: BigInt(bounds.min), max: BigInt(bounds.max) }),
  );
}

/** Among `rows` rows of the chunk, from `first`. */
function bucketStartsOf(chunk: SavedChunk, first: number, rows: number): Int32Array {
  const starts = new Int32Array(BUCKETS + 1);
  for (let bucket = 1; bucket <= BUCKETS; bucket++) {
    starts[bucket] = Math.min(Math.max(bucketStart(chunk, bucket) - first, 0), rows);
  }
  return starts;
}
