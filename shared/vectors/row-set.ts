import type { BucketRun } from '../task/routing.ts';
import { type Bounds, unionBounds } from './bounds.ts';
import { bucketStart, type Chunk, type ChunkOutline } from './chunk.ts';
import type { Batch } from './vector.ts';

/** The rows that some chunks have in a run of buckets. */
export interface RowSet<C = Chunk> {
  readonly chunks: readonly C[];
  readonly buckets: BucketRun;
}

export interface Piece {
  readonly batch: Batch;
  readonly start: number;
  readonly end: number;
}

/** A share of saved rows. Row sets share their list of chunks, so many are cheap to post. */
export type Share = RowSet | readonly Piece[];

export function piecesOf(share: Share): readonly Piece[] {
  if (!('chunks' in share)) return share;
  const [first, end] = share.buckets;
  return share.chunks
    .map((chunk) => ({
      batch: chunk.batch,
      start: bucketStart(chunk, first),
      end: bucketStart(chunk, end),
    }))
    .filter((piece) => piece.end > piece.start);
}

export function countRows(share: Share): number {
  return piecesOf(share).reduce((sum, { start, end }) => sum + end - start, 0);
}

/** Exact for whole chunks, and otherwise perhaps too wide. */
export function boundsOfColumn(
  chunks: readonly ChunkOutline[],
  column: number,
): Bounds | undefined {
  return chunks.map((chunk) => chunk.bounds[column]).reduce(unionBounds, undefined);
}

/** Shares of `targetRows` rows each, but for the last. */
export function splitByRows(share: Share, targetRows: number): Piece[][] {
  return splitPieces(piecesOf(share), targetRows);
}

export function splitPieces<P extends Omit<Piece, 'batch'>>(
  pieces: readonly P[],
  targetRows: number,
): P[][] {
  const shares: P[][] = [];
  let room = 0;
  for (const piece of pieces) {
    const { start, end } = piece;
    for (let from = start; from < end; ) {
      if (room === 0) {
        shares.push([]);
        room = targetRows;
      }
      const rows = Math.min(room, end - from);
      shares[shares.length - 1].push({ ...piece, start: from, end: from + rows });
      from += rows;
      room -= rows;
    }
  }
  return shares;
}

/** Shares of whole buckets, each closed once it has `targetRows`. None starts or ends empty. */
export function splitByBuckets<C extends ChunkOutline>(
  { chunks, buckets }: RowSet<C>,
  targetRows: number,
): RowSet<C>[] {
  const runs: [number, number][] = [];
  let room = 0;
  for (let bucket = buckets[0]; bucket < buckets[1]; bucket++) {
    let rows = 0;
    for (const chunk of chunks) rows += bucketStart(chunk, bucket + 1) - bucketStart(chunk, bucket);
    if (rows === 0) continue;
    if (room <= 0) {
      runs.push([bucket, bucket]);
      room = targetRows;
    }
    runs[runs.length - 1][1] = bucket + 1;
    room -= rows;
  }
  return runs.map((run) => ({ chunks, buckets: run }));
}
