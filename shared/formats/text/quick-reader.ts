import { tenTo } from '../../runtime/scalar/rounding.ts';
import { readIsoTime } from '../../runtime/scalar/text-casts.ts';
import { daysFromCivil, daysInMonth, MICROS_PER_DAY } from '../../types/calendar.ts';
import { isFloat, isNumeric, scaleOf } from '../../types/sql-type.ts';
import { isDigit, MINUS, SPACE, startsWith, ZERO } from './ascii.ts';
import { readLongDecimal } from './long-decimal.ts';
import type { Reading } from './reading.ts';

/** Whole numbers below this are exact in a double, as are the powers of ten up to `MAX_PLACES`. */
const EXACT_LIMIT = 2 ** 53;
const MAX_PLACES = 22;
const DATE_BYTES = 10;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
const NUMERIC_DATE = /^(?:%Y([^%])%m\1%d|%d([^%])%m\2%Y|%m([^%])%d\3%Y)$/;
const BOOLEANS = ['false', 'true', 'False', 'True', 'FALSE', 'TRUE'].map((word) =>
  new TextEncoder().encode(word),
);

function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at];
  const ones = bytes[at + 1];
  return isDigit(tens) && isDigit(ones) ? (tens - ZERO) * 10 + ones - ZERO : -10_000;
}

/**
 * Reads the usual spellings of a type from bytes, as a double or a safe integer. It gives NaN for
 * all others, which are for `parseField` to judge.
 */
export class QuickReader {
  readonly isNumeric: boolean;
  private readonly kind: Reading['type']['kind'];
  private readonly isFloat: boolean;
  private readonly scale: number;
  private readonly mark: number;
  private readonly isZoned: boolean;
  /** The places in a date of ten bytes. The separator is -1 if dates have another form. */
  private readonly year: number;
  private readonly month: number;
  private readonly day: number;
  private readonly gap: number;
  private readonly separator: number;

  constructor({
    type,
    decimalMark = '.',
    dateFormat = '%Y-%m-%d',
    epochScale,
    postgresZone,
  }: Reading) {
    const isCount = epochScale !== undefined && type.kind !== 'timestamp_ns';
    this.kind = type.kind;
    this.isNumeric = isCount || (isNumeric(type) && type.kind !== 'real');
    this.isFloat = isFloat(type);
    this.scale = epochScale ?? scaleOf(type);
    this.mark = decimalMark.charCodeAt(0);
    this.isZoned = type.kind === 'timestamptz' && dateFormat === '%Y-%m-%d';
    const places = dateFormat.replace('%Y', '%Y__');
    this.year = places.indexOf('%Y');
    this.month = places.indexOf('%m');
    this.day = places.indexOf('%d');
    this.gap = this.year === 0 ? 4 : 2;
    const isLocal = type.kind === 'timestamptz' && (postgresZone ?? 'UTC') !== 'UTC';
    this.separator = NUMERIC_DATE.test(dateFormat) && !isLocal ? dateFormat.charCodeAt(2) : -1;
  }

  read(bytes: Uint8Array, start: number, end: number): number {
    if (this.isNumeric) return this.readNumber(bytes, start, end);
    switch (this.kind) {
      case 'date':
        return end - start === DATE_BYTES ? this.readDate(bytes, start) : Number.NaN;
      case 'time':
        return readIsoTime(bytes, start, end);
      case 'timestamp':
      case 'timestamptz':
        return this.readTimestamp(bytes, start, end);
      case 'boolean':
        return readBoolean(bytes, start, end);
      default:
        return Number.NaN;
    }
  }

  /** One division of two exact doubles is correctly rounded. */
  readNumber(bytes: Uint8Array, start: number, end: number): number {
    const first = bytes[start] === MINUS ? start + 1 : start;
    let size = 0;
    let point = end;
    for (let at = first; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 <= 9) size = size * 10 + digit;
      else if (digit + ZERO === this.mark && point === end) point = at;
      else return Number.NaN;
    }
    if (point <= first || (bytes[first] === ZERO && point > first + 1)) return Number.NaN;
    const places = point === end ? 0 : end - point - 1;
    if (places > MAX_PLACES || point === end - 1) return Number.NaN;
    if (size >= EXACT_LIMIT) {
      if (!this.isFloat || places === 0) return Number.NaN;
      return readLongDecimal(bytes, first, point, end) * (first === start ? 1 : -1);
    }
    if (this.isFloat) size /= tenTo(places);
    else if (places > this.scale) return Number.NaN;
    else if (places < this.scale) size *= tenTo(this.scale - places);
    if (size >= EXACT_LIMIT) return Number.NaN;
    return first === start ? size : -size;
  }

  private readDate(bytes: Uint8Array, start: number): number {
    const { separator, gap } = this;
    if (bytes[start + gap] !== separator || bytes[start + gap + 3] !== separator) return Number.NaN;
    const year =
      twoDigits(bytes, start + this.year) * 100 + twoDigits(bytes, start + this.year + 2);
    const month = twoDigits(bytes, start + this.month);
    const day = twoDigits(bytes, start + this.day);
    const exists = year >= 1 && month >= 1 && month <= 12 && day >= 1;
    if (!exists || (day > 28 && day > daysInMonth(year, month))) return Number.NaN;
    return daysFromCivil(year, month, day);
  }

  private readTimestamp(bytes: Uint8Array, start: number, end: number): number {
    const gap = start + DATE_BYTES;
    if (gap >= end || (bytes[gap] !== SPACE && bytes[gap] !== LETTER_T)) return Number.NaN;
    const last = this.isZoned && bytes[end - 1] === LETTER_Z ? end - 1 : end;
    const micros = this.readDate(bytes, start) * MICROS_PER_DAY + readIsoTime(bytes, gap + 1, last);
    return Math.abs(micros) < EXACT_LIMIT - MICROS_PER_DAY ? micros : Number.NaN;
  }
}

function readBoolean(bytes: Uint8Array, start: number, end: number): number {
  for (let k = 0; k < BOOLEANS.length; k++) {
    if (BOOLEANS[k].length === end - start && startsWith(bytes, start, BOOLEANS[k])) return k & 1;
  }
  return Number.NaN;
}
