import { CR, LF, SPACE } from '../text/ascii.ts';
import type { Passage } from '../text/passage.ts';
import { ABSENT, type Spans } from '../text/spans.ts';
import { MarkFinder, WINDOW_BYTES } from './find-marks.ts';

export interface PlainRules {
  readonly delimiter: number;
  /** A line feed, if there is none. */
  readonly quote: number;
  readonly width: number;
  readonly maxRecordBytes: number;
  /** The field of each slot. */
  readonly fields: Int32Array;
  readonly longestNull: number;
  isNull(bytes: Uint8Array, start: number, end: number): boolean;
}

let finder: MarkFinder | undefined;

/**
 * The short cut for records that have no quote and just the right number of fields. Their
 * delimiters are listed in bulk, so a field that is not wanted costs nothing. It lasts for one
 * synchronous pass over a passage.
 */
export class PlainRecords {
  private readonly marks: MarkFinder;
  private windowStart = 0;
  private windowEnd = 0;
  /** The first marks of each list that are not yet behind. */
  private delimiter = 0;
  private other = 0;

  constructor(
    private readonly rules: PlainRules,
    private readonly passage: Passage,
  ) {
    finder ??= new MarkFinder();
    this.marks = finder;
  }

  /** Notes records until one is not plain or starts at `stop`, and gives that one's start. */
  scan(from: number, stop: number, spans: Spans): number {
    let at = from;
    for (;;) {
      if (at >= this.windowEnd) this.moveWindow(at);
      at = this.scanWindow(at, stop, spans);
      const isCutOff = this.marks.others[this.other] >= this.windowEnd;
      if (at >= stop || !isCutOff || at === this.windowStart) return at;
      this.windowEnd = 0;
    }
  }

  private moveWindow(start: number): void {
    const { delimiter, quote } = this.rules;
    const { bytes, length } = this.passage;
    this.windowStart = start;
    this.windowEnd = Math.min(start + WINDOW_BYTES, length + 1);
    this.marks.find(bytes, start, this.windowEnd, delimiter, LF | (CR << 8) | (quote << 16));
    this.delimiter = 0;
    this.other = 0;
  }

  private scanWindow(from: number, stop: number, spans: Spans): number {
    const { rules, windowEnd } = this;
    const { fields, longestNull, maxRecordBytes } = rules;
    const { delimiters, others, delimiterCount } = this.marks;
    const { bytes } = this.passage;
    const last = rules.width - 1;
    let { delimiter, other } = this;
    while (delimiters[delimiter] < from) delimiter++;
    let at = from;
    while (at < stop && spans.rows < spans.maxRows) {
      while (others[other] < at) other++;
      const end = others[other];
      if (end >= windowEnd || (bytes[end] !== LF && bytes[end] !== CR)) break;
      const after = delimiter + last;
      if (after > delimiterCount) break;
      // Some writers end every field with the delimiter, the last too.
      const lastEnd = delimiters[after] === end - 1 ? end - 1 : end;
      if (delimiters[after] < lastEnd) break;
      if (last > 0 && delimiters[after - 1] > end) break;
      // A record that may be empty, or is too long, is for the full rules to judge.
      if (bytes[at] <= SPACE || bytes[at] === rules.delimiter || end - at > maxRecordBytes) break;

      const row = spans.nextRow(at);
      const { cells } = spans;
      for (let slot = 0; slot < fields.length; slot++) {
        const field = fields[slot];
        const first = field === 0 ? at : delimiters[delimiter + field - 1] + 1;
        const beyond = field === last ? lastEnd : delimiters[delimiter + field];
        const isNull = beyond - first <= longestNull && rules.isNull(bytes, first, beyond);
        cells[row + 2 * slot] = isNull ? ABSENT : first;
        cells[row + 2 * slot + 1] = beyond;
      }
      spans.rows++;
      delimiter = after + end - lastEnd;
      at = end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1);
    }
    this.delimiter = delimiter;
    this.other = other;
    return at;
  }
}
