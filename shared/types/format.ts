import { assert } from '../errors/assert.ts';
import { formatBlob, formatUuid } from './binary-text.ts';
import {
  dayOf,
  dayOfWideTimestamp,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  monthOf,
  timeOfWideTimestamp,
  yearOf,
} from './calendar.ts';
import type { Datum, Interval } from './datum.ts';
import { itemType, unpackNested } from './nested-datums.ts';
import { joinItems } from './nested-text.ts';
import { isExact, isNested, type SqlType, scaleOf } from './sql-type.ts';

/**
 * The text that PostgreSQL prints, except that booleans are spelt out, and that blobs and nested
 * values are as in DuckDB. `parseDatum` inverts it.
 */
export function formatDatum(value: Exclude<Datum, null>, type: SqlType): string {
  if (typeof value === 'string') return value;
  if (value instanceof Uint8Array) return formatBytes(value, type);
  if (typeof value === 'object') return formatInterval(value);
  if (typeof value === 'number') {
    assert(!isExact(type), 'exact values are bigints');
    return type.kind === 'real' ? formatReal(value) : formatDouble(value);
  }
  switch (type.kind) {
    case 'boolean':
      return value === 0n ? 'false' : 'true';
    case 'date':
      return formatDate(Number(value));
    case 'time':
      return formatTime(Number(value));
    case 'timestamp':
      return formatTimestamp(dayOfWideTimestamp(value), timeOfWideTimestamp(value));
    case 'timestamptz':
      return formatDay(dayOfWideTimestamp(value), ` ${formatTime(timeOfWideTimestamp(value))}+00`);
    case 'timestamp_ns': {
      const nanos = ((value % 1000n) + 1000n) % 1000n;
      const micros = (value - nanos) / 1000n;
      const time = formatTime(timeOfWideTimestamp(micros), Number(nanos));
      return formatDay(dayOfWideTimestamp(micros), ` ${time}`);
    }
    default:
      return formatDecimal(value, scaleOf(type));
  }
}

function formatBytes(value: Uint8Array, type: SqlType): string {
  if (!isNested(type)) return type.kind === 'uuid' ? formatUuid(value) : formatBlob(value);
  const texts = unpackNested(value, type).map((item, index) =>
    item === null ? null : formatDatum(item, itemType(type, index)),
  );
  return joinItems(texts, type);
}

export function formatDecimal(value: bigint | number, scale: number): string {
  if (scale === 0) return String(value);
  const digits = String(value < 0 ? -value : value).padStart(scale + 1, '0');
  return `${value < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

export function formatDouble(value: number): string {
  return formatFloat(value, 1e15);
}

/** The fewest digits that read back as the same REAL. Nine always do. */
export function formatReal(value: number): string {
  for (let digits = 1; value !== 0 && digits <= 9; digits++) {
    const shorter = roundedForms(value, digits).find((form) => Math.fround(form) === value);
    if (shorter !== undefined) return formatFloat(shorter, 1e6);
  }
  return formatFloat(value, 1e6);
}

/** The nearest numbers of so many digits: two on a tie, with the even one first. */
function roundedForms(value: number, digits: number): number[] {
  const longer = value.toExponential(digits);
  const awayFromZero = Number(value.toPrecision(digits));
  const isTieAboveEven = /[02468]\.?5e/.test(longer) && Number(longer) === value;
  return isTieAboveEven ? [Number(longer.replace('5e', 'e')), awayFromZero] : [awayFromZero];
}

function formatFloat(value: number, exponentFrom: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  if (size >= 1e-4 && size < exponentFrom) return String(value);
  return value.toExponential().replace(/(?<=e[+-])(?=\d$)/, '0');
}

export function formatDate(days: number): string {
  return formatDay(days, '');
}

export function formatTimestamp(days: number, time: number): string {
  return formatDay(days, ` ${formatTime(time)}`);
}

function formatDay(days: number, time: string): string {
  const year = yearOf(days);
  const rest = `${pad(monthOf(days), 2)}-${pad(dayOf(days), 2)}${time}`;
  return year > 0 ? `${pad(year, 4)}-${rest}` : `${pad(1 - year, 4)}-${rest} BC`;
}

function formatTime(micros: number, nanos = 0): string {
  const ofHour = micros % MICROS_PER_HOUR;
  const hours = (micros - ofHour) / MICROS_PER_HOUR;
  const minutes = Math.floor(ofHour / MICROS_PER_MINUTE);
  const seconds = Math.floor((ofHour % MICROS_PER_MINUTE) / MICROS_PER_SECOND);
  const fraction = (ofHour % MICROS_PER_SECOND) * 1000 + nanos;
  const clock = `${pad(hours, 2)}:${pad(minutes, 2)}:${pad(seconds, 2)}`;
  return fraction === 0 ? clock : `${clock}.${pad(fraction, 9).replace(/0+$/, '')}`;
}

/** A positive part that follows a negative one shows its sign. */
export function formatInterval({ months, days, micros }: Interval): string {
  const parts: string[] = [];
  let afterNegative = false;
  const counts = { year: Math.trunc(months / 12), mon: months % 12, day: days };
  for (const [unit, count] of Object.entries(counts)) {
    if (count === 0) continue;
    parts.push(`${afterNegative && count > 0 ? '+' : ''}${count} ${unit}${count === 1 ? '' : 's'}`);
    afterNegative = count < 0;
  }
  if (micros !== 0 || parts.length === 0) {
    const sign = micros < 0 ? '-' : afterNegative ? '+' : '';
    parts.push(sign + formatTime(Math.abs(micros)));
  }
  return parts.join(' ');
}

function pad(value: number, width: number): string {
  return String(value).padStart(width, '0');
}
