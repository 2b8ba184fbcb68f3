import { encodeText } from '../../runtime/scalar/utf8.ts';
import { CR, isBreak, LF, SPACE, startsWith } from '../text/ascii.ts';
import { FaultError, malformed, tooLong, wrongWidth } from '../text/fault.ts';
import type { Passage } from '../text/passage.ts';
import { ABSENT, type Spans } from '../text/spans.ts';
import { PlainRecords, type PlainRules } from './plain-records.ts';

export interface Dialect {
  readonly delimiter: string;
  /** One ASCII character each, or none. */
  readonly quote: string;
  readonly escape: string;
  readonly maxRecordBytes: number;
}

export interface RowRules {
  readonly width: number;
  readonly nulls: readonly string[];
  readonly quotedNulls: boolean;
  /** Whether a short record is filled up with NULLs. */
  readonly padding: boolean;
  readonly skipsEmptyRows: boolean;
}

const NONE = -1;
const ONES = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;
/** In each byte, the least value above CR and LF. */
const ABOVE_BREAKS = 0x0e0e0e0e;

/** The short cut is given up once this many records, and most so far, have not been plain. */
const PATIENCE = 64;

const QUOTE_HINT = `Give the file's quote and escape, as in escape = '\\', or quote = '' if it has none.`;

/** The start of the next line, whatever the quotes. Lines end with LF, CRLF or CR. */
export function afterLine({ bytes, length }: Passage, from: number): number {
  let at = Math.min(from, length);
  while (!isBreak(bytes[at])) at++;
  return Math.min(at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1), length);
}

/** Finds the fields of records. A quote counts only at the start of a field, or after spaces there. */
export class RecordScanner {
  /** How far it had looked when it last met a fault. */
  reached = 0;
  /** The record that it was at then, and a place in that record's last line. */
  recordStart = 0;
  lastLine = 0;
  private readonly delimiter: Uint8Array;
  private readonly quote: number;
  private readonly escape: number;
  /** The byte that may pad a quoted field. */
  private readonly space: number;
  private readonly nulls: readonly Uint8Array[];
  private readonly longestNull: number;
  /** By field, its first cell in a row of spans, or NONE. */
  private readonly places: Int32Array;
  private readonly plainRules: PlainRules | undefined;
  /** What lies between the last pair of quotes. */
  private start = 0;
  private end = 0;
  private hasEscapes = false;
  private hasBreaks = false;

  constructor(
    private readonly rules: Dialect & RowRules,
    fields: readonly number[],
  ) {
    this.delimiter = encodeText(rules.delimiter);
    this.quote = rules.quote === '' ? NONE : rules.quote.charCodeAt(0);
    this.escape = rules.escape === '' ? this.quote : rules.escape.charCodeAt(0);
    this.space = rules.delimiter.includes(' ') ? NONE : SPACE;
    this.nulls = rules.nulls.map(encodeText);
    this.longestNull = this.nulls.reduce((most, word) => Math.max(most, word.length), NONE);
    this.places = new Int32Array(rules.width).fill(NONE);
    for (const [slot, field] of fields.entries()) this.places[field] = 2 * slot;
    if (this.delimiter.length > 1) return;
    this.plainRules = {
      delimiter: this.delimiter[0],
      quote: this.quote === NONE ? LF : this.quote,
      width: rules.width,
      maxRecordBytes: rules.maxRecordBytes,
      fields: Int32Array.from(fields),
      longestNull: this.longestNull,
      isNull: (bytes, start, end) => this.isNull(bytes, start, end),
    };
  }

  /** Notes the records that start before `limit`, and gives the start of the next. */
  scan(passage: Passage, from: number, limit: number, spans: Spans): number {
    const stop = Math.min(limit, passage.length);
    let at = from;
    const plain = this.plainRules && new PlainRecords(this.plainRules, passage);
    const hasMore = () => at < stop && spans.rows < spans.maxRows;
    for (let slow = 0; hasMore(); slow++) {
      if (plain && (slow < PATIENCE || slow < spans.rows / 2)) at = plain.scan(at, stop, spans);
      if (hasMore()) at = this.scanRecord(passage, at, spans);
    }
    return Math.min(at, passage.length);
  }

  /** One record as strings, however many fields it has. */
  fieldsAt(passage: Passage, from: number): { fields: string[]; end: number } {
    const fields = [];
    for (let at = from; ; at += this.delimiter.length) {
      const start = at;
      at = this.skipQuoted(passage, start);
      if (at === start) {
        at = this.skipPlain(passage, start);
        fields.push(passage.text(start, at));
      } else {
        const copy = Buffer.from(passage.bytes.subarray(this.start, this.end));
        fields.push(copy.toString('utf8', 0, this.unescape(copy, 0, copy.length)));
      }
      if (isBreak(passage.bytes[at])) return { fields, end: afterLine(passage, at) };
    }
  }

  /** Where the record ends, if `from` lies within quotes. Undefined if it cannot. */
  endOfOpenRecord(passage: Passage, from: number): number | undefined {
    const { maxRecordBytes, quote } = this.rules;
    const next =
      quote === '' ? NONE : passage.buffer.subarray(0, maxRecordBytes).indexOf(this.quote, from);
    if (next === NONE) return undefined;
    try {
      const at = this.closeQuote(passage, this.escape === this.quote ? next : from);
      const end = afterLine(passage, this.skipTail(passage, at));
      return end > maxRecordBytes ? undefined : end;
    } catch (error) {
      if (error instanceof FaultError) return undefined;
      throw error;
    }
  }

  private scanRecord(passage: Passage, from: number, spans: Spans): number {
    const { bytes, view } = passage;
    const { places, quote, space, longestNull } = this;
    const row = spans.nextRow(from);
    this.recordStart = from;
    const { cells } = spans;
    const delimiter = this.delimiter[0];
    const delimiters = Math.imul(delimiter, ONES);
    const step = this.delimiter.length;
    let at = from;
    let field = 0;
    let isTailChecked = false;
    for (; ; at += step) {
      const start = at;
      const place = field < places.length ? places[field] : NONE;
      field++;
      let word = view.getInt32(at, true);
      let byte = word & 0xff;
      if (byte === quote || byte === space) at = this.skipQuoted(passage, start);
      if (at > start) {
        if (place !== NONE) this.noteQuoted(bytes, cells, row + place);
        if (this.hasBreaks && !isTailChecked) {
          this.skipTail(passage, at);
          isTailChecked = true;
        }
        if (bytes[at] === delimiter) continue;
        break;
      }
      // Four bytes at a time: a high bit marks the first that is the delimiter, or may be a break.
      for (;;) {
        const other = word ^ delimiters;
        const marks = (((other - ONES) & ~other) | ((word - ABOVE_BREAKS) & ~word)) & HIGH_BITS;
        if (marks !== 0) {
          const bit = 24 - Math.clz32(marks & -marks);
          at += bit >> 3;
          byte = (word >> bit) & 0xff;
          break;
        }
        at += 4;
        word = view.getInt32(at, true);
      }
      if (byte !== delimiter || step > 1) {
        if (byte !== LF) at = this.skipPlain(passage, at);
        byte = bytes[at];
      }
      if (place !== NONE) {
        const isNull = at - start <= longestNull && this.isNull(bytes, start, at);
        cells[row + place] = isNull ? ABSENT : start;
        cells[row + place + 1] = at;
      }
      if (byte !== delimiter) break;
    }
    const isUsual = field === places.length && bytes[from] > SPACE && bytes[from] !== delimiter;
    if (isUsual && at - from <= this.rules.maxRecordBytes) spans.rows++;
    else this.judge(passage, from, at, field, spans);
    return at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
  }

  /** Keeps, skips or refuses a record that may be empty, or is not of the usual width or length. */
  private judge(passage: Passage, from: number, end: number, count: number, spans: Spans): void {
    const { width, padding, skipsEmptyRows, maxRecordBytes, delimiter } = this.rules;
    const { bytes } = passage;
    this.reached = end;
    this.lastLine = end;
    if (end - from > maxRecordBytes) throw tooLong(from, maxRecordBytes, 'max_line_size');
    let at = from;
    while (at < end && (bytes[at] <= SPACE || this.delimiter.includes(bytes[at]))) at++;
    if (at === end && (skipsEmptyRows || (count === 1 && width > 1))) return;
    // Separators after the last field hold nothing that could be lost.
    let surplus = count - width;
    for (at = end; surplus > 0 && this.endsField(bytes, at - this.delimiter.length); surplus--) {
      at -= this.delimiter.length;
    }
    if (surplus > 0 || (surplus < 0 && !padding)) {
      const remedy =
        surplus > 0
          ? 'a field that holds one must be quoted'
          : 'null_padding = true fills short rows';
      const hint = `The separator is taken to be '${delimiter}' (see delim and skip); ${remedy}.`;
      throw wrongWidth(from, width, count, hint);
    }
    for (const place of this.places.subarray(count)) {
      if (place !== NONE) spans.cells[spans.rows * spans.stride + place] = ABSENT;
    }
    spans.rows++;
  }

  /**
   * The end of a record, from the end of a field with a line break. From there on a quote may not
   * lie in an unquoted field, or `",a"` could as well close such a field as be one.
   */
  private skipTail(passage: Passage, from: number): number {
    let at = from;
    while (!isBreak(passage.bytes[at])) {
      const start = at + this.delimiter.length;
      at = this.skipQuoted(passage, start);
      if (at > start) continue;
      at = this.skipPlain(passage, start);
      this.reached = at;
      this.lastLine = start;
      if (passage.bytes.subarray(start, at).includes(this.quote)) {
        throw malformed(
          start,
          'after a field of several lines, an unquoted one holds a quote',
          QUOTE_HINT,
        );
      }
    }
    return at;
  }

  private endsField(bytes: Uint8Array, at: number): boolean {
    const byte = bytes[at];
    return isBreak(byte) || (byte === this.delimiter[0] && startsWith(bytes, at, this.delimiter));
  }

  private skipPlain({ bytes }: Passage, from: number): number {
    let at = from;
    while (!this.endsField(bytes, at)) at++;
    return at;
  }

  /** The end of a quoted field, or `from` if the field is not quoted. */
  private skipQuoted(passage: Passage, from: number): number {
    let at = from;
    while (passage.bytes[at] === this.space) at++;
    return passage.bytes[at] === this.quote ? this.closeQuote(passage, at + 1) : from;
  }

  private closeQuote({ bytes, length }: Passage, from: number): number {
    const { quote, escape: escaper } = this;
    let at = from;
    this.hasEscapes = false;
    this.hasBreaks = false;
    for (; ; at++) {
      let byte = bytes[at];
      while (byte > CR && byte !== quote && byte !== escaper) byte = bytes[++at];
      if (at >= length) {
        this.reached = length;
        this.lastLine = from - 1;
        const message = `a quote is not closed within ${this.rules.maxRecordBytes} bytes`;
        throw malformed(from - 1, message, `${QUOTE_HINT} For longer fields, raise max_line_size.`);
      }
      if (isBreak(byte)) this.hasBreaks = true;
      else if (byte === escaper && (bytes[at + 1] === quote || bytes[at + 1] === escaper)) {
        this.hasEscapes = true;
        at++;
      } else if (byte === quote) break;
    }
    this.start = from;
    this.end = at++;
    while (bytes[at] === this.space) at++;
    if (this.endsField(bytes, at)) return at;
    this.reached = at + this.delimiter.length;
    this.lastLine = from - 1;
    throw malformed(from - 1, 'a quoted field goes on after its closing quote', QUOTE_HINT);
  }

  private noteQuoted(bytes: Uint8Array, cells: Int32Array, cell: number): void {
    const { start } = this;
    const end = this.hasEscapes ? this.unescape(bytes, start, this.end) : this.end;
    const isNull =
      end - start <= this.longestNull && this.rules.quotedNulls && this.isNull(bytes, start, end);
    cells[cell] = isNull ? ABSENT : start;
    cells[cell + 1] = end;
  }

  /** In place. Gives the new end. */
  private unescape(bytes: Uint8Array, start: number, end: number): number {
    const { quote, escape: escaper } = this;
    let to = start;
    for (let at = start; at < end; at++) {
      if (
        bytes[at] === escaper &&
        at + 1 < end &&
        (bytes[at + 1] === quote || bytes[at + 1] === escaper)
      )
        at++;
      bytes[to++] = bytes[at];
    }
    return to;
  }

  private isNull(bytes: Uint8Array, start: number, end: number): boolean {
    for (const word of this.nulls) {
      if (word.length === end - start && startsWith(bytes, start, word)) return true;
    }
    return false;
  }
}
