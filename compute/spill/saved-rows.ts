// Saved rows, wherever they are. Counting and cutting them reads nothing, and gives the same
// answers whether or not they have been spilled.

import type { Allocator } from '../../shared/memory/allocator.ts';
import { FORCE_SPILL } from '../../shared/memory/budget.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { ValueClass } from '../../shared/types/value-class.ts';
import { bucketStart, type Chunk } from '../../shared/vectors/chunk.ts';
import type { Piece, RowSet } from '../../shared/vectors/row-set.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { readPieces, readSpilled, type SpilledChunk, type SpilledPiece } from './spilled-chunk.ts';

export type SavedChunk = Chunk | SpilledChunk;
export type SavedPiece = Piece | SpilledPiece;

export type SavedRows = RowSet<SavedChunk>;
export type SavedShare = SavedRows | readonly SavedPiece[];

/** About how much `walk` holds at a time. */
const WALK_BYTES = FORCE_SPILL ? 4096 : 1 << 20;

export function isResident(chunk: SavedChunk): chunk is Chunk {
  return 'batch' in chunk;
}

export function pieceOf(chunk: SavedChunk, start: number, end: number): SavedPiece {
  return isResident(chunk) ? { batch: chunk.batch, start, end } : { chunk, start, end };
}

export function savedPieces(share: SavedShare): readonly SavedPiece[] {
  if (!('chunks' in share)) return share;
  const [first, end] = share.buckets;
  return share.chunks
    .map((chunk) => pieceOf(chunk, bucketStart(chunk, first), bucketStart(chunk, end)))
    .filter((piece) => piece.end > piece.start);
}

export function rowsIn(share: SavedShare): number {
  return savedPieces(share).reduce((sum, { start, end }) => sum + end - start, 0);
}

/** None if there are no rows to tell by. */
export function columnsIn(share: SavedShare): readonly { readonly class: ValueClass }[] {
  const first = 'chunks' in share ? share.chunks.at(0) : share.at(0);
  if (!first) return [];
  if ('batch' in first) return first.batch.columns;
  return 'chunk' in first ? first.chunk.columns : first.columns;
}

/** Exact for runs of buckets. A part of a spilled chunk is taken to have rows of average size. */
export function bytesIn(share: SavedShare): number {
  if (!('chunks' in share)) return share.reduce((sum, piece) => sum + pieceBytes(piece), 0);
  const [first, end] = share.buckets;
  return share.chunks.reduce((sum, chunk) => {
    if (!isResident(chunk) && chunk.bucketBytes) {
      return sum + chunk.bucketBytes[end] - chunk.bucketBytes[first];
    }
    return sum + pieceBytes(pieceOf(chunk, bucketStart(chunk, first), bucketStart(chunk, end)));
  }, 0);
}

export function bytesOnDisk({ chunks, buckets }: SavedRows): number {
  return bytesIn({ chunks: chunks.filter((chunk) => !isResident(chunk)), buckets });
}

function pieceBytes(piece: SavedPiece): number {
  const { start, end } = piece;
  if ('batch' in piece) return batchBytes(piece.batch, start, end);
  return end === start ? 0 : Math.ceil((piece.chunk.bytes * (end - start)) / piece.chunk.rows);
}

/**
 * The rows in order, a piece at a time. A piece is good until the next is asked for. Small spilled
 * pieces are read into one batch, since a bucket has only a few rows in each chunk.
 */
export function* walk(
  share: SavedShare,
  memory: Allocator,
  columns?: readonly number[],
): Generator<Piece, void, void> {
  const loan = new Loan(memory);
  try {
    for (const read of planReads(savedPieces(share), WALK_BYTES)) {
      yield load(read, loan, columns);
      loan.clear();
    }
  } finally {
    loan.clear();
  }
}

/** All the rows at once, in order. What was on disk stays in `memory`. */
export function loadShare(share: SavedShare, memory: Allocator): Piece[] {
  return Array.from(planReads(savedPieces(share), WALK_BYTES), (read) =>
    load(read, memory, undefined),
  );
}

/** Like `loadShare`, but the rows keep their buckets. */
export function loadRowSet({ chunks, buckets }: SavedRows, memory: Allocator): RowSet {
  const loaded = chunks.flatMap((chunk): Chunk[] => {
    if (isResident(chunk)) return [chunk];
    const [start, end] = buckets.map((bucket) => bucketStart(chunk, bucket));
    if (start === end) return [];
    const batch = readSpilled(chunk, memory, { start, end });
    const clamped = chunk.bucketStarts?.map((row) => Math.min(Math.max(row, start), end) - start);
    return [{ batch, bucketStarts: clamped ?? null, bounds: chunk.bounds }];
  });
  return { chunks: loaded, buckets };
}

/** Some of its columns. Nothing is read or copied. */
export function projectChunk(chunk: SavedChunk, columns: readonly number[]): SavedChunk {
  const bounds = columns.map((column) => chunk.bounds[column]);
  if (isResident(chunk)) return { ...chunk, batch: project(chunk.batch, columns), bounds };
  const kept = columns.map((column) => chunk.columns[column]);
  const bytes = kept.reduce((sum, column) => sum + column.bytes, 0);
  return { ...chunk, columns: kept, bounds, bytes, bucketBytes: null };
}

type Read = Piece | SpilledPiece[];

function* planReads(pieces: readonly SavedPiece[], targetBytes: number): Generator<Read> {
  let pending: SpilledPiece[] = [];
  let room = targetBytes;
  function* flush() {
    if (pending.length > 0) yield pending;
    pending = [];
    room = targetBytes;
  }
  for (const piece of pieces) {
    if ('batch' in piece) {
      yield* flush();
      yield piece;
      continue;
    }
    const { chunk, end } = piece;
    const rowBytes = Math.max(chunk.bytes / chunk.rows, 1);
    for (let { start } = piece; start < end; ) {
      const rows = Math.min(Math.ceil(room / rowBytes), end - start);
      pending.push({ chunk, start, end: start + rows });
      start += rows;
      room -= rows * rowBytes;
      if (room <= 0) yield* flush();
    }
  }
  yield* flush();
}

function load(read: Read, memory: Allocator, columns: readonly number[] | undefined): Piece {
  if ('batch' in read) return columns ? { ...read, batch: project(read.batch, columns) } : read;
  const batch = readPieces(read, memory, columns);
  return { batch, start: 0, end: batch.rows };
}

function project(batch: Batch, columns: readonly number[]): Batch {
  return { rows: batch.rows, columns: columns.map((column) => batch.columns[column]) };
}
