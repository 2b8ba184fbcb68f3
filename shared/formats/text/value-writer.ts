import type { TextBuffer } from '../../runtime/scalar/text-buffer.ts';
import { appendDate, appendDecimal, appendDigits } from '../../runtime/scalar/text-casts.ts';
import { floorMod, MICROS_PER_DAY, MICROS_PER_SECOND } from '../../types/calendar.ts';
import { formatDatum, formatDouble } from '../../types/format.ts';
import { isNumeric, type SqlType, scaleOf } from '../../types/sql-type.ts';
import { readDatum } from '../../vectors/datums.ts';
import { type FixedVector, LAYOUTS, type Vector } from '../../vectors/vector.ts';
import { COLON, POINT, SPACE } from './ascii.ts';

/** Appends the text of one row's value, which is not NULL. */
export type ValueWriter = (out: TextBuffer, row: number) => void;

const LIMB = 2 ** 32;
/** Below this, `appendDecimal` divides exactly, and a timestamp lies in our era. */
const QUICK_LIMIT = 2 ** 52;
const MAX_QUICK_SCALE = 15;

/** A whole number of any class: exact if it is small, and otherwise certainly not small. */
function numberAt({ values }: FixedVector, stride: number, row: number): number {
  const at = row * stride;
  let value = values[at + stride - 1];
  for (let limb = stride - 2; limb >= 0; limb--) value = value * LIMB + (values[at + limb] >>> 0);
  return value;
}

function appendTime(out: TextBuffer, micros: number): void {
  const seconds = Math.trunc(micros / MICROS_PER_SECOND);
  appendDigits(out, Math.trunc(seconds / 3600), 2);
  out.appendByte(COLON);
  appendDigits(out, Math.trunc(seconds / 60) % 60, 2);
  out.appendByte(COLON);
  appendDigits(out, seconds % 60, 2);
  let fraction = micros - seconds * MICROS_PER_SECOND;
  if (fraction === 0) return;
  let places = 6;
  for (; fraction % 10 === 0; fraction /= 10) places--;
  out.appendByte(POINT);
  appendDigits(out, fraction, places);
}

function appendTimestamp(out: TextBuffer, micros: number): void {
  const time = floorMod(micros, MICROS_PER_DAY);
  appendDate(out, (micros - time) / MICROS_PER_DAY);
  out.appendByte(SPACE);
  appendTime(out, time);
}

function wholeWriter(type: SqlType): ((out: TextBuffer, value: number) => void) | undefined {
  switch (type.kind) {
    case 'boolean':
      return (out, value) => out.appendString(value === 0 ? 'false' : 'true');
    case 'date':
      return appendDate;
    case 'time':
      return appendTime;
    case 'timestamp':
      return appendTimestamp;
    case 'timestamptz':
      return (out, value) => {
        appendTimestamp(out, value);
        out.appendString('+00');
      };
    default: {
      const scale = scaleOf(type);
      if (!isNumeric(type) || scale > MAX_QUICK_SCALE) return undefined;
      return (out, value) => appendDecimal(out, value, scale);
    }
  }
}

/** Writes what `formatDatum` gives, and for the common types makes no string to do so. */
export function valueWriter(vector: Vector, type: SqlType): ValueWriter {
  const slowly: ValueWriter = (out, row) =>
    out.appendString(formatDatum(readDatum(vector, row, type) ?? '', type));
  if (vector.class === 'text') {
    if (type.kind !== 'varchar') return slowly;
    const { bytes, offsets, codes } = vector;
    return (out, row) => {
      const entry = codes ? codes[row] : row;
      out.append(bytes, offsets[entry], offsets[entry + 1]);
    };
  }
  if (type.kind === 'double')
    return (out, row) => out.appendString(formatDouble(vector.values[row]));
  const write = type.kind === 'real' ? undefined : wholeWriter(type);
  if (!write) return slowly;
  const { stride } = LAYOUTS[vector.class];
  return (out, row) => {
    const value = numberAt(vector, stride, row);
    if (Math.abs(value) < QUICK_LIMIT) write(out, value);
    else slowly(out, row);
  };
}
