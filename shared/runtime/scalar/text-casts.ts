import {
  dayOf,
  daysFromCivil,
  daysInMonth,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  monthOf,
  yearOf,
} from '../../types/calendar.ts';
import { formatDate } from '../../types/format.ts';
import { parseDate, parseTimestamp } from '../../types/parse-datetime.ts';
import { parseDecimal, parseDouble, parseInteger } from '../../types/parse-number.ts';
import { decimal, MAX_DECIMAL_PRECISION, type SqlType } from '../../types/sql-type.ts';
import { tenTo } from './rounding.ts';
import type { TextBuffer } from './text-buffer.ts';
import { decodeText } from './utf8.ts';

// The usual spellings are read and written as bytes. Any other goes by way of a string.

const SPACE = 0x20;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const LETTER_T = 0x54;
/** Any number of this many digits is exact in a double. */
const EXACT_DIGITS = 15;
const ISO_TIME_LENGTH = 'HH:MM:SS'.length;
const ISO_DATE_LENGTH = 'YYYY-MM-DD'.length;

/** NaN unless all are digits, and there are some. */
function readDigits(text: Uint8Array, start: number, end: number): number {
  let value = start < end ? 0 : Number.NaN;
  for (let at = start; at < end; at++) {
    const digit = text[at] - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    value = value * 10 + digit;
  }
  return value;
}

export function countPlaces(text: Uint8Array, start: number, end: number): number {
  for (let at = start; at < end; at++) if (text[at] === POINT) return end - at - 1;
  return 0;
}

/** The digits of a short numeral like -12.5, read as if it had no point; NaN for other text. */
export function readUnscaled(text: Uint8Array, start: number, end: number, places: number): number {
  if (end - start > EXACT_DIGITS) return Number.NaN;
  const first = text[start] === MINUS ? start + 1 : start;
  const size =
    places === 0
      ? readDigits(text, first, end)
      : readDigits(text, first, end - places - 1) * tenTo(places) +
        readDigits(text, end - places, end);
  return first === start ? size : -size;
}

export function textToWideInteger(
  text: Uint8Array,
  start: number,
  end: number,
  type: SqlType,
): bigint {
  return parseInteger(decodeText(text, start, end), type);
}

export function textToWideDecimal(
  text: Uint8Array,
  start: number,
  end: number,
  scale: number,
): bigint {
  return parseDecimal(decodeText(text, start, end), decimal(MAX_DECIMAL_PRECISION, scale));
}

export function textToInteger(text: Uint8Array, start: number, end: number, type: SqlType): number {
  const value = readUnscaled(text, start, end, 0);
  return Number.isNaN(value) ? Number(textToWideInteger(text, start, end, type)) : value;
}

export function textToDecimal(text: Uint8Array, start: number, end: number, scale: number): number {
  const places = countPlaces(text, start, end);
  const value =
    places <= scale ? readUnscaled(text, start, end, places) * tenTo(scale - places) : Number.NaN;
  return Number.isNaN(value) ? Number(textToWideDecimal(text, start, end, scale)) : value;
}

/** One division of two exact doubles is correctly rounded. */
export function textToDouble(text: Uint8Array, start: number, end: number): number {
  const places = countPlaces(text, start, end);
  const value = readUnscaled(text, start, end, places) / tenTo(places);
  return Number.isNaN(value) ? parseDouble(decodeText(text, start, end)) : value;
}

/** The day that the ten bytes at `start` spell as YYYY-MM-DD, or NaN. */
export function readIsoDate(text: Uint8Array, start: number): number {
  if (text[start + 4] !== MINUS || text[start + 7] !== MINUS) return Number.NaN;
  const year = readDigits(text, start, start + 4);
  const month = readDigits(text, start + 5, start + 7);
  const day = readDigits(text, start + 8, start + 10);
  const exists = year >= 1 && month >= 1 && month <= 12 && day >= 1;
  return exists && day <= daysInMonth(year, month) ? daysFromCivil(year, month, day) : Number.NaN;
}

/** The microseconds that HH:MM:SS spells, with up to six decimal places; or NaN. */
export function readIsoTime(text: Uint8Array, start: number, end: number): number {
  const places = countPlaces(text, start, end);
  const isShaped = end - start === ISO_TIME_LENGTH + (places > 0 ? places + 1 : 0) && places <= 6;
  if (!isShaped || text[start + 2] !== COLON || text[start + 5] !== COLON) return Number.NaN;
  const hour = readDigits(text, start, start + 2);
  const minute = readDigits(text, start + 3, start + 5);
  const second = readDigits(text, start + 6, start + 8);
  if (hour > 23 || minute > 59 || second > 59) return Number.NaN;
  const fraction = places > 0 ? readDigits(text, end - places, end) * tenTo(6 - places) : 0;
  return ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + fraction;
}

export function textToDate(text: Uint8Array, start: number, end: number): number {
  const days = end - start === ISO_DATE_LENGTH ? readIsoDate(text, start) : Number.NaN;
  return Number.isNaN(days) ? parseDate(decodeText(text, start, end)) : days;
}

export function textToTimestamp(text: Uint8Array, start: number, end: number): number {
  const gap = start + ISO_DATE_LENGTH;
  const time =
    text[gap] === SPACE || text[gap] === LETTER_T ? readIsoTime(text, gap + 1, end) : Number.NaN;
  const micros = readIsoDate(text, start) * MICROS_PER_DAY + time;
  return Number.isNaN(micros) ? Number(parseTimestamp(decodeText(text, start, end))) : micros;
}

/** Pads with zeros to `width`. */
export function appendDigits(out: TextBuffer, value: number, width: number): void {
  let count = width;
  while (value >= tenTo(count)) count++;
  out.reserve(count);
  for (let at = out.length + count - 1, rest = value; at >= out.length; at--) {
    const tens = Math.trunc(rest / 10);
    out.bytes[at] = ZERO + (rest - tens * 10);
    rest = tens;
  }
  out.length += count;
}

export function appendDecimal(out: TextBuffer, value: number, scale: number): void {
  const size = Math.abs(value);
  const whole = Math.trunc(size / tenTo(scale));
  if (value < 0) out.appendByte(MINUS);
  appendDigits(out, whole, 1);
  if (scale === 0) return;
  out.appendByte(POINT);
  appendDigits(out, size - whole * tenTo(scale), scale);
}

export function appendDate(out: TextBuffer, days: number): void {
  const year = yearOf(days);
  if (year < 1) {
    out.appendString(formatDate(days));
    return;
  }
  appendDigits(out, year, 4);
  out.appendByte(MINUS);
  appendDigits(out, monthOf(days), 2);
  out.appendByte(MINUS);
  appendDigits(out, dayOf(days), 2);
}
