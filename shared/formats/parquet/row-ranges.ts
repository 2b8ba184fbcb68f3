import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';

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
    return ranges.subarray(this.at, end).map((row) => Math.max(0, Math.min(row - first, rows)));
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

/** Where PLAIN values lie that each follow their length. */
function byteRangesOf(plain: Uint8Array, ranges: RowRanges): RowRanges {
  const view = viewOf(plain);
  const offsets = new Int32Array(ranges.length);
  for (let at = 0, value = 0, offset = 0; at < ranges.length; at++) {
    for (const end = ranges[at]; value < end; value++) offset += 4 + view.getUint32(offset, true);
    expectValid(offset <= plain.length, 'a text longer than its page');
    offsets[at] = offset;
  }
  return offsets;
}

/** The PLAIN values in the ranges, each of `width` bytes or, if that is 0, after its length. */
export function keepPlain(plain: Uint8Array, width: number, ranges: RowRanges): Uint8Array {
  expectValid(ranges[ranges.length - 1] * width <= plain.length, 'too few values');
  const offsets = width > 0 ? ranges.map((value) => value * width) : byteRangesOf(plain, ranges);
  if (offsets.length === 2) return plain.subarray(offsets[0], offsets[1]);
  const kept = new Uint8Array(countRows(offsets));
  for (let at = 0, to = 0; at < offsets.length; at += 2) {
    for (let from = offsets[at], end = offsets[at + 1]; from < end; ) kept[to++] = plain[from++];
  }
  return kept;
}
