import type { Allocator } from '../../memory/allocator.ts';
import { encodeText } from '../../runtime/scalar/utf8.ts';
import type { Backslashing } from '../../task/file-format.ts';
import type { Vector } from '../../vectors/vector.ts';
import { APOSTROPHE, BACKSLASH, isBreak, QUOTE, SPACE, startsWith } from '../text/ascii.ts';
import { type FaultError, malformed, wrongWidth } from '../text/fault.ts';
import type { Passage } from '../text/passage.ts';
import { ABSENT, type Spans } from '../text/spans.ts';
import type { Sizes, Syntax, WantedColumn } from '../text/syntax.ts';
import { toVector } from '../text/to-vector.ts';
import { afterLine, type RowRules } from './record-scanner.ts';
import { unescapeBackslashes } from './unescape-backslashes.ts';

export interface DelimitedLayout
  extends Omit<Backslashing, 'kind'>,
    Omit<RowRules, 'quotedNulls'>,
    Sizes {
  readonly kind: 'delimited';
  readonly delimiter: string;
  readonly skipLines: number;
}

const NONE = -1;
/** The passage ends before a quote is closed, and the file goes on. */
const CUT_OFF = -2;

/**
 * Delimited text with backslashes, or with quotes that may be single or double and need no escapes
 * between them. No boundary can be proved in it, so it is always cut in order.
 */
export class DelimitedSyntax implements Syntax {
  private readonly delimiter: Uint8Array;
  private readonly backslash: number;
  private readonly space: number;
  private readonly nulls: readonly Uint8Array[];
  /** By field, its first cell in a row of spans, or NONE. */
  private readonly places: Int32Array;
  /** The last field, without its quotes. */
  private start = 0;
  private end = 0;
  private hasEscapes = false;

  constructor(
    private readonly layout: DelimitedLayout,
    fields: readonly number[],
  ) {
    this.delimiter = encodeText(layout.delimiter);
    this.backslash = layout.escapes === 'none' ? NONE : BACKSLASH;
    this.space = layout.delimiter.includes(' ') ? NONE : SPACE;
    this.nulls = layout.nulls.map(encodeText);
    this.places = new Int32Array(layout.width).fill(NONE);
    for (const [slot, field] of fields.entries()) this.places[field] = 2 * slot;
  }

  skipPreamble(passage: Passage): number {
    let at = passage.afterByteOrderMark();
    for (let left = this.layout.skipLines; left > 0 && at < passage.length; left--) {
      at = afterLine(passage, at);
    }
    return at;
  }

  read(passage: Passage, start: number, mark: number, spans: Spans): number {
    let at = start;
    while (at <= mark && at < passage.length) at = this.noteRecord(passage, at, spans);
    return at;
  }

  skip(passage: Passage, start: number, mark: number): number {
    let at = start;
    while (at <= mark && at < passage.length) {
      for (; ; at += this.delimiter.length) {
        const end = this.skipField(passage, at);
        if (end === CUT_OFF) return passage.length;
        if (end !== NONE) at = end;
        if (end === NONE || isBreak(passage.bytes[at])) break;
      }
      at = afterLine(passage, at);
    }
    return at;
  }

  findBoundary(): undefined {
    return undefined;
  }

  confirms(): boolean {
    return false;
  }

  vectorOf(
    passage: Passage,
    spans: Spans,
    slot: number,
    column: WantedColumn,
    memory: Allocator,
  ): Vector {
    return toVector({ passage, spans, slot }, column, memory);
  }

  /** Gives the start of the next record. */
  private noteRecord(passage: Passage, from: number, spans: Spans): number {
    const { width, padding, skipsEmptyRows } = this.layout;
    const row = spans.nextRow(from);
    spans.cells.fill(ABSENT, row, row + spans.stride);
    let [at, count, filled] = [from, 0, 0];
    let fault: FaultError | undefined;
    for (; ; at += this.delimiter.length) {
      const end = this.skipField(passage, at);
      if (end < 0) {
        fault = malformed(at, 'a quote is not closed');
        break;
      }
      const place = count < width ? this.places[count] : NONE;
      if (place !== NONE) this.noteField(passage.bytes, spans, row + place);
      count++;
      if (end > at) filled = count;
      at = end;
      if (isBreak(passage.bytes[at])) break;
    }
    // Separators after the last field hold nothing that could be lost.
    if (!fault && (filled > width || (count < width && !padding))) {
      fault = wrongWidth(from, width, count);
    }
    const isEmpty = count === 1 && filled === 0 && isBreak(passage.bytes[from]);
    if (isEmpty && (skipsEmptyRows || width > 1)) return afterLine(passage, at);
    if (!fault) spans.rows++;
    else if (spans.screen) spans.screen.refuseRecord(from, fault.fault);
    else throw fault;
    return afterLine(passage, at);
  }

  private noteField(bytes: Uint8Array, { cells, screen }: Spans, cell: number): void {
    const { start, end } = this;
    for (const word of this.nulls) {
      if (word.length === end - start && startsWith(bytes, start, word)) return;
    }
    const hasLetters = this.layout.escapes === 'letters';
    cells[cell] = start;
    cells[cell + 1] = this.hasEscapes ? unescapeBackslashes(bytes, start, end, hasLetters) : end;
    // An escape may give any byte.
    if (this.hasEscapes && hasLetters && screen) screen.mayHaveBadBytes = true;
  }

  private endsField(bytes: Uint8Array, at: number): boolean {
    const byte = bytes[at];
    return isBreak(byte) || (byte === this.delimiter[0] && startsWith(bytes, at, this.delimiter));
  }

  private afterSpaces(bytes: Uint8Array, from: number): number {
    let at = from;
    while (bytes[at] === this.space) at++;
    return at;
  }

  /** Where the field ends; NONE or CUT_OFF if its quote is not closed. */
  private skipField(passage: Passage, from: number): number {
    const { bytes, length } = passage;
    this.hasEscapes = false;
    if (this.layout.isQuoted) {
      const open = this.afterSpaces(bytes, from);
      if (bytes[open] === QUOTE || bytes[open] === APOSTROPHE)
        return this.skipQuoted(passage, open);
    }
    let at = from;
    for (; !this.endsField(bytes, at); at++) {
      if (bytes[at] !== this.backslash || at + 1 >= length) continue;
      this.hasEscapes = true;
      at++;
    }
    this.start = from;
    this.end = at;
    return at;
  }

  /** A quote closes the field only where that ends. On a later line, any other is a sign of trouble. */
  private skipQuoted({ bytes, length, isLast }: Passage, open: number): number {
    const limit = open + this.layout.maxRecordBytes;
    let hasBreaks = false;
    for (let at = open + 1; at < limit; at++) {
      if (at >= length) return isLast ? NONE : CUT_OFF;
      const byte = bytes[at];
      if (byte === this.backslash) {
        this.hasEscapes = true;
        at++;
      } else if (byte === bytes[open]) {
        const end = this.afterSpaces(bytes, at + 1);
        this.start = open + 1;
        this.end = at;
        if (this.endsField(bytes, end)) return end;
        if (hasBreaks) break;
      } else if (isBreak(byte)) hasBreaks = true;
    }
    return NONE;
  }
}
