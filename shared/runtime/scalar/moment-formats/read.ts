import { quoted } from '../../../errors/data-errors.ts';
import { ShoalError } from '../../../errors/shoal-error.ts';
import { MICROS_PER_SECOND } from '../../../types/calendar.ts';
import { findZone, type TimeZone } from '../../../types/time-zone.ts';
import { tenTo } from '../rounding.ts';
import { decodeText, skipForward } from '../utf8.ts';
import { aheadAtLocal } from '../zones.ts';
import { FIELD, type Format, type Part } from './format.ts';
import { FoundFields } from './found-fields.ts';

const [SPACE, PLUS, COMMA, MINUS, ZERO, COLON] = [0x20, 0x2b, 0x2c, 0x2d, 0x30, 0x3a];
const LOWER_CASE = 0x20;
const MAX_DIGITS = 9;
const MAX_OFFSET_HOURS = 15;

const isSpace = (byte: number) => byte === SPACE || (byte >= 0x09 && byte <= 0x0d);
const isDigit = (byte: number) => byte >= ZERO && byte <= ZERO + 9;
const isLetter = (byte: number) => (byte | LOWER_CASE) >= 0x61 && (byte | LOWER_CASE) <= 0x7a;
const isSeparator = (byte: number) => byte < 0x7f && !isDigit(byte) && !isLetter(byte);

function startsWithDigit(part: Part | undefined): boolean {
  if (part?.kind === 'text') return isDigit(part.texts[0][0]);
  if (part === undefined || part.field === FIELD.offsetHours) return false;
  return part.kind === 'number' || part.kind === 'digits' || part.kind === 'fraction';
}

/** Reads texts of one format. A text that does not fit costs no exception. */
export class MomentReader {
  /** Of the text last read: its day, and the microseconds from that day's midnight. */
  day = 0;
  time = 0;

  private readonly format: Format;
  private readonly isExact: boolean;
  private readonly found: FoundFields;
  private text: Uint8Array = new Uint8Array(0);
  private start = 0;
  private at = 0;
  private end = 0;
  /** Spaces that were passed over, less the separators of the format that took nothing. */
  private spare = 0;
  private zone: TimeZone | undefined;
  private offset = Number.NaN;
  private offsetSign = 1;
  private misfit: Part | 'range' | 'rest' = 'rest';

  constructor(format: Format) {
    this.format = format;
    this.isExact = format.matching === 'exact';
    this.found = new FoundFields(format);
  }

  /** Whether the text has the format. If `carries`, June 31st is July 1st, and so on. */
  read(text: Uint8Array, start: number, end: number, carries = false): boolean {
    this.text = text;
    this.start = this.at = start;
    this.end = end;
    this.spare = 0;
    this.zone = undefined;
    this.offset = Number.NaN;
    this.offsetSign = 1;
    this.found.clear();
    if (!this.readParts()) return false;
    this.day = this.found.day(carries);
    this.time = this.found.time(carries);
    this.misfit = 'range';
    return !Number.isNaN(this.day + this.time + this.offsetMicros());
  }

  /** How far what was read is ahead of UTC. `usual` is the zone of a text that names none. */
  ahead(usual: TimeZone): number {
    const hasOffset = !Number.isNaN(this.offset) || this.found.hasOffset();
    return hasOffset ? this.offsetMicros() : aheadAtLocal(this.zone ?? usual, this.day, this.time);
  }

  /** Says why `read` gave false. */
  fail(): never {
    const { misfit } = this;
    const text = quoted(decodeText(this.text, this.start, this.end));
    if (misfit === 'range') {
      throw new ShoalError('datetimeFieldOverflow', `date/time field value out of range: ${text}`);
    }
    const cause =
      misfit === 'rest' ? 'there is text left over' : `it fails at "${misfit.spelling}"`;
    const message = `${text} does not have the format ${quoted(this.format.source)}: ${cause}`;
    throw new ShoalError('invalidDatetimeFormat', message);
  }

  private offsetMicros(): number {
    const hours = this.found.get(FIELD.offsetHours, 0);
    const minutes = this.found.get(FIELD.offsetMinutes, 0);
    if (hours > MAX_OFFSET_HOURS || minutes > 59) return Number.NaN;
    return (this.offset || this.offsetSign * (hours * 60 + minutes) * 60) * MICROS_PER_SECOND;
  }

  private readParts(): boolean {
    const { parts, matching } = this.format;
    if (matching !== 'fixed') this.spare = this.skipSpaces();
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      // PostgreSQL leaves the remaining fields as they are at first.
      if (this.at >= this.end && !this.isExact) return true;
      this.misfit = part;
      if (part.kind === 'text') {
        if (!this.readText(part.texts[0])) return false;
        continue;
      }
      if (matching === 'loose') this.spare += this.skipSpaces();
      if (!this.readField(part, parts[index + 1])) return false;
      if (matching === 'loose') this.spare = this.skipSpaces();
    }
    this.skipSpaces();
    this.misfit = 'rest';
    return !this.isExact || this.at === this.end;
  }

  private peek(): number {
    return this.at < this.end ? this.text[this.at] : 0;
  }

  private accept(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  private skipSpaces(): number {
    const from = this.at;
    while (isSpace(this.peek())) this.at++;
    return this.at - from;
  }

  /** In a template, a character of text stands for any one character. */
  private readText(expected: Uint8Array): boolean {
    if (this.isExact) {
      return isSpace(expected[0]) ? this.readGap() : this.acceptText(expected, 0);
    }
    const isLoose = this.format.matching === 'loose';
    if (isLoose && isSeparator(expected[0])) {
      if (isSeparator(this.peek())) this.at++;
      else this.spare--;
    } else if (isLoose && this.spare > 0) this.spare--;
    else this.at = skipForward(this.text, this.at, this.end, 1);
    return true;
  }

  /** Any run of spaces matches any other. */
  private readGap(): boolean {
    return this.skipSpaces() > 0 || (this.at > this.start && isSpace(this.text[this.at - 1]));
  }

  private acceptText(expected: Uint8Array, ignoredBits: number): boolean {
    const { text, at } = this;
    if (at + expected.length > this.end) return false;
    for (let index = 0; index < expected.length; index++) {
      if ((text[at + index] | ignoredBits) !== (expected[index] | ignoredBits)) return false;
    }
    this.at += expected.length;
    return true;
  }

  private readField(part: Part, next: Part | undefined): boolean {
    if (part.kind === 'zone') return this.readZone();
    if (part.kind === 'offset') return this.readOffset();
    const value = part.kind === 'name' ? this.readName(part) : this.readNumber(part, next);
    if (part.ordinal) this.at = skipForward(this.text, this.at, this.end, 2);
    return this.found.set(part.field, value);
  }

  /** Takes the longest that fits, for the sake of Roman numerals. */
  private readName({ texts, first }: Part): number {
    const from = this.at;
    let [value, longest] = [Number.NaN, 0];
    for (let index = 0; index < texts.length; index++) {
      if (texts[index].length > longest && this.acceptText(texts[index], LOWER_CASE)) {
        value = first + index;
        longest = texts[index].length;
        this.at = from;
      }
    }
    this.at = from + longest;
    return value;
  }

  /** NaN if there are none. */
  private readDigits(most: number): number {
    const from = this.at;
    let value = 0;
    while (this.at - from < most && isDigit(this.peek())) {
      value = value * 10 + this.text[this.at++] - ZERO;
    }
    return this.at > from ? value : Number.NaN;
  }

  /** A separator of the format may have taken the minus sign already. */
  private readOffsetSign(): number {
    if (this.accept(MINUS)) return -1;
    if (this.accept(PLUS)) return 1;
    return this.at > this.start && this.text[this.at - 1] === MINUS ? -1 : 1;
  }

  /** A template's number takes all the digits there are, unless another number follows at once. */
  private readNumber(part: Part, next: Part | undefined): number {
    const { kind, field, width } = part;
    if (!this.isExact) this.skipSpaces();
    if (part.grouped) {
      const thousands = this.readDigits(MAX_DIGITS);
      return this.accept(COMMA) ? thousands * 1000 + this.readDigits(3) : Number.NaN;
    }
    if (field === FIELD.offsetHours) this.offsetSign = this.readOffsetSign();
    const sign = !this.isExact && this.accept(MINUS) ? -1 : 1;
    const isBounded = this.isExact || (part.padded && !part.ordinal && startsWithDigit(next));
    const from = this.at;
    const value = sign * this.readDigits(isBounded ? width : MAX_DIGITS);
    const count = this.at - from;
    if (isBounded ? count < width && !this.isExact : isDigit(this.peek())) return Number.NaN;
    if (kind === 'fraction') {
      const unit = part.rounded ? tenTo(MAX_DIGITS - width) : 1;
      return Math.round((value * tenTo(MAX_DIGITS - count)) / unit) * unit;
    }
    return kind === 'digits' && count < 4 ? this.found.fullYear(value) : value;
  }

  private readOffset(): boolean {
    if (this.accept(0x5a)) {
      this.offset = 0;
      return true;
    }
    if (this.isExact && this.peek() !== PLUS && this.peek() !== MINUS) return false;
    const sign = this.readOffsetSign();
    const hours = this.readDigits(2);
    const minutes = this.accept(COLON) || isDigit(this.peek()) ? this.readDigits(2) : 0;
    this.offset = sign * (hours * 60 + minutes) * 60;
    return hours < 24 && minutes < 60;
  }

  private readZone(): boolean {
    const from = this.at;
    if (!isLetter(this.peek())) return this.readOffset();
    while (this.at < this.end && !isSpace(this.peek()) && this.peek() !== COMMA) this.at++;
    this.zone = findZone(decodeText(this.text, from, this.at));
    return this.zone !== undefined;
  }
}
