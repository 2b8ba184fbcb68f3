import { tableBytes } from '../../shared/runtime/build/table-size.ts';
import { splitPieces } from '../../shared/vectors/row-set.ts';
import {
  bytesIn,
  columnsIn,
  rowsIn,
  type SavedPiece,
  type SavedRows,
  type SavedShare,
  savedPieces,
} from '../spill/saved-rows.ts';

/** What a hash table of these rows would take. */
export function weigh(share: SavedShare): number {
  return tableBytes(rowsIn(share), bytesIn(share), columnsIn(share).length);
}

export interface WeighedRows {
  readonly rows: SavedRows;
  readonly weight: number;
}

/** Covers all the buckets with runs that weigh at most `room`. A heavier run is a single bucket. */
export function runsWithin(rows: SavedRows, room: number): WeighedRows[] {
  const whole = weigh(rows);
  if (whole <= room) return [{ rows, weight: whole }];
  const { chunks, buckets } = rows;
  const runs: { first: number; end: number; weight: number }[] = [];
  // By halves, since each weighing goes through all the chunks.
  const add = (first: number, end: number, weight = weigh({ chunks, buckets: [first, end] })) => {
    const last = runs.at(-1);
    if (last && last.weight + weight <= room) {
      last.end = end;
      last.weight += weight;
    } else if (end - first <= 1) runs.push({ first, end, weight });
    else {
      add(first, (first + end) >> 1);
      add((first + end) >> 1, end);
    }
  };
  add(...buckets, whole);
  return runs.map(({ first, end, weight }) => ({
    rows: { chunks, buckets: [first, end] },
    weight,
  }));
}

/** Cuts rows into blocks that weigh about `room`, without regard to their keys. */
export function blocksWithin(share: SavedShare, room: number): SavedPiece[][] {
  const blocks: SavedPiece[][] = [];
  let left = 0;
  for (const piece of savedPieces(share)) {
    const rowWeight = weigh([piece]) / (piece.end - piece.start);
    for (const [part] of splitPieces([piece], Math.max(Math.floor(room / rowWeight), 1))) {
      const weight = (part.end - part.start) * rowWeight;
      if (weight > left) {
        blocks.push([]);
        left = room;
      }
      blocks[blocks.length - 1].push(part);
      left -= weight;
    }
  }
  return blocks;
}
