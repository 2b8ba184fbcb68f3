/** Pairs of a first row and the row after the last: ascending, and without overlap. */
export type RowRanges = Int32Array;

export function countRows(ranges: RowRanges): number {
  let rows = 0;
  for (let at = 0; at < ranges.length; at += 2) rows += ranges[at + 1] - ranges[at];
  return rows;
}

/** Hands each page in turn its share of a chunk's ranges. */
export class RangeCursor {
  private at = 0;
  private row = 0;

  constructor(private readonly ranges: RowRanges) {}

  /** The ranges among the next `rows` rows, counted from the first of them. */
  take(rows: number): RowRanges {
    const { ranges, row: first } = this;
    this.row += rows;
    while (this.at < ranges.length && ranges[this.at + 1] <= first) this.at += 2;
    let end = this.at;
    while (end < ranges.length && ranges[end] < this.row) end += 2;
    const share = ranges.slice(this.at, end);
    for (let at = 0; at < share.length; at++)
      share[at] = Math.max(0, Math.min(share[at] - first, rows));
    return share;
  }
}

/** The same ranges, counted in values: the rows whose flag is 1. */
export function rangesOfValues(ranges: RowRanges, flags: Int32Array): RowRanges {
  const counted = new Int32Array(ranges.length);
  for (let at = 0, row = 0, values = 0; at < ranges.length; at++) {
    for (const end = ranges[at]; row < end; row++) values += flags[row];
    counted[at] = values;
  }
  return counted;
}

/** Moves the words in the ranges to the front. */
export function keepWords(words: Int32Array, ranges: RowRanges): Int32Array {
  let kept = 0;
  for (let at = 0; at < ranges.length; at += 2) {
    for (let row = ranges[at], end = ranges[at + 1]; row < end; row++) words[kept++] = words[row];
  }
  return words.subarray(0, kept);
}
