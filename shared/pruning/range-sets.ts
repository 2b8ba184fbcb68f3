// Sets of rows, as ranges. No result has an empty range, or two that touch.

import { countRows, type RowRanges } from '../formats/parquet/row-ranges.ts';

/** Takes ranges in the order of their starts. */
export class RangeBuilder {
  private readonly bounds: number[] = [];
  rows = 0;

  /** A range that starts within `gap` rows of the last one's end is joined to it. */
  constructor(private readonly gap = 0) {}

  add(start: number, end: number): void {
    const { bounds } = this;
    const last = bounds.length - 1;
    if (start >= end) return;
    if (last < 0 || start > bounds[last] + this.gap) {
      bounds.push(start, end);
      this.rows += end - start;
    } else if (end > bounds[last]) {
      this.rows += end - bounds[last];
      bounds[last] = end;
    }
  }

  finish(): RowRanges {
    return Int32Array.from(this.bounds);
  }
}

export function allRows(rows: number): RowRanges {
  return rows > 0 ? Int32Array.of(0, rows) : new Int32Array(0);
}

export function unite(a: RowRanges, b: RowRanges): RowRanges {
  const union = new RangeBuilder();
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (j >= b.length || (i < a.length && a[i] <= b[j])) union.add(a[i++], a[i++]);
    else union.add(b[j++], b[j++]);
  }
  return union.finish();
}

export function intersect(a: RowRanges, b: RowRanges): RowRanges {
  const common = new RangeBuilder();
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    common.add(Math.max(a[i], b[j]), Math.min(a[i + 1], b[j + 1]));
    if (a[i + 1] < b[j + 1]) i += 2;
    else j += 2;
  }
  return common.finish();
}

/** Where the rows of `part` lie once all but those of `whole`, which has them all, are gone. */
export function positionsIn(whole: RowRanges, part: RowRanges): RowRanges {
  const positions = new RangeBuilder();
  for (let i = 0, j = 0, before = 0; j < part.length; j += 2) {
    for (; whole[i + 1] <= part[j]; i += 2) before += whole[i + 1] - whole[i];
    const shift = before - whole[i];
    positions.add(part[j] + shift, part[j + 1] + shift);
  }
  return positions.finish();
}

/** The reverse: the rows of `whole` that lie at those positions. */
export function rowsAt(whole: RowRanges, positions: RowRanges): RowRanges {
  const rows = new RangeBuilder();
  const end = countRows(whole);
  for (let i = 0, j = 0, before = 0; j < positions.length && before < end; ) {
    const after = before + whole[i + 1] - whole[i];
    const shift = whole[i] - before;
    rows.add(Math.max(positions[j], before) + shift, Math.min(positions[j + 1], after) + shift);
    if (positions[j + 1] <= after) {
      j += 2;
    } else {
      before = after;
      i += 2;
    }
  }
  return rows.finish();
}
