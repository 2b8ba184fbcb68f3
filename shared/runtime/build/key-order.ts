// A dimension's keys often count up by one, but slices save its morsels in any order. Put back in
// order, its rows need no index: a key tells its row, which spares each probe a miss of the cache.

import type { Piece } from '../../vectors/row-set.ts';

/** A smaller table's index stays in the cache. A larger one's keys would hold up the main thread. */
const ROWS = { least: 2 ** 15, most: 2 ** 23 };
const MIN_MEAN_RUN_ROWS = 1024;

function endOfRun(keys: Int32Array, start: number, end: number): number {
  const shift = keys[start] - start;
  let row = start + 1;
  while (row < end && keys[row] - row === shift) row++;
  return row;
}

/** The same rows in the order of a column, if that has each of `rows` values from `min` once. */
export function inKeyOrder(
  pieces: readonly Piece[],
  column: number,
  min: number,
  rows: number,
): Piece[] | undefined {
  if (rows < ROWS.least || rows > ROWS.most) return undefined;
  const runs = new Map<number, Piece>();
  let runsLeft = rows / MIN_MEAN_RUN_ROWS;
  for (const { batch, start, end } of pieces) {
    const vector = batch.columns[column];
    if (vector.class !== 'int32' || vector.validity) return undefined;
    const keys = vector.values as Int32Array;
    for (let from = start; from < end; ) {
      if (--runsLeft < 0) return undefined;
      const run = { batch, start: from, end: endOfRun(keys, from, end) };
      runs.set(keys[from], run);
      from = run.end;
    }
  }
  const ordered: Piece[] = [];
  for (let key = min; key < min + rows; ) {
    const run = runs.get(key);
    if (!run) return undefined;
    ordered.push(run);
    key += run.end - run.start;
  }
  return ordered;
}
