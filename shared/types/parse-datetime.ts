import { datetimeOutOfRange, invalidDatetime } from '../errors/data-errors.ts';
import {
  daysFromCivil,
  daysInMonth,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  MONTH_NAMES,
  wideTimestampAt,
} from './calendar.ts';
import { findZone, fixedZone, offsetOfLocal, secondOf, type TimeZone, UTC } from './time-zone.ts';

/** Only forms with one reading: `01/02/03` has three, and `01/02/2003` has two. */
const DAY_FORMS = [
  /^(?<year>\d{3,9})(?<mark>[-/.])(?<month>\d\d?|[a-z]{3,9})\k<mark>(?<day>\d\d?)(?!\d)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /^(?<month>[a-z]{3,9})[- ](?<day>\d\d?)(?:-|,? )(?<year>\d{3,9})(?!\d)/,
  /^(?<day>\d\d?)[- ](?<month>[a-z]{3,9})[- ](?<year>\d{3,9})(?!\d)/,
];
const ERA = / ?(?:\(bc\)|(?<![a-z/_])(?:bc|ad)(?![a-z]))/;
const TIME =
  /^[t ](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?(?: ?([ap])m(?![a-z]+\/))?(?: ?(?:([+-])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?|([a-z][\w/+:-]*)))?$/;
const MAX_ZONE_HOURS = 23;

const EXAMPLES = {
  DATE: '2024-01-31',
  TIME: '13:45:00',
  TIMESTAMP: '2024-01-31 13:45:00',
  TIMESTAMPTZ: '2024-01-31 13:45:00+01:00',
  TIMESTAMP_NS: '2024-01-31 13:45:00.123456789',
};

type TypeName = keyof typeof EXAMPLES;

interface Clock {
  /** Microseconds since midnight, rounded; Infinity if a field is too large. */
  readonly time: number;
  /** What that rounding left out. */
  readonly nanos: number;
  /** Types without a zone ignore it, as PostgreSQL's do. */
  readonly zone?: TimeZone;
}

const MIDNIGHT: Clock = { time: 0, nanos: 0 };

export function parseDate(text: string): number {
  const { days } = readDatetime(text, 'DATE');
  if ((days | 0) !== days) throw datetimeOutOfRange(text, 'DATE');
  return days;
}

/** A date before the time is allowed, and ignored. */
export function parseTime(text: string): number {
  const { time } = readClock(` ${tidy(text)}`) ?? readDatetime(text, 'TIME');
  if (time > MICROS_PER_DAY) throw datetimeOutOfRange(text, 'TIME');
  return time;
}

export function parseTimestamp(text: string): bigint {
  const { days, time } = readDatetime(text, 'TIMESTAMP');
  return within64Bits(wideTimestampAt(days, time), text, 'TIMESTAMP');
}

/** `usual` is the zone of a text that names none. */
export function parseTimestampTz(text: string, usual = UTC): bigint {
  const { days, time, zone = usual } = readDatetime(text, 'TIMESTAMPTZ');
  const offset = offsetOfLocal(zone, secondOf(days, time)) * MICROS_PER_SECOND;
  return within64Bits(wideTimestampAt(days, time - offset), text, 'TIMESTAMPTZ');
}

export function parseTimestampNs(text: string): bigint {
  const { days, time, nanos } = readDatetime(text, 'TIMESTAMP_NS');
  return within64Bits(wideTimestampAt(days, time) * 1000n + BigInt(nanos), text, 'TIMESTAMP_NS');
}

function within64Bits(count: bigint, text: string, type: TypeName): bigint {
  if (BigInt.asIntN(64, count) !== count) throw datetimeOutOfRange(text, type);
  return count;
}

function tidy(text: string): string {
  return text.trim().toLowerCase().replace(/\s+/g, ' ');
}

function readDatetime(text: string, type: TypeName): Clock & { days: number } {
  const typed = tidy(text);
  if (typed === 'epoch') return { days: 0, ...MIDNIGHT, zone: UTC };
  for (const form of DAY_FORMS) {
    const match = form.exec(typed);
    if (!match?.groups) continue;
    const rest = typed.slice(match[0].length);
    const month = monthNumber(match.groups.month);
    const time = rest.replace(ERA, '');
    const clock = type === 'TIME' ? readClock(time) : readAfterDay(time);
    if (month === undefined || !clock) break;

    const yearOfEra = Number(match.groups.year);
    const year = ERA.exec(rest)?.[0].includes('bc') ? 1 - yearOfEra : yearOfEra;
    const day = Number(match.groups.day);
    const exists = yearOfEra > 0 && month >= 1 && month <= 12 && day >= 1;
    if (!exists || day > daysInMonth(year, month) || clock.time > MICROS_PER_DAY) {
      throw datetimeOutOfRange(text, type);
    }
    return { days: daysFromCivil(year, month, day), ...clock };
  }
  throw invalidDatetime(text, type, EXAMPLES[type]);
}

function monthNumber(text: string): number | undefined {
  if (/^\d/.test(text)) return Number(text);
  const index = MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(text));
  return index < 0 ? undefined : index + 1;
}

/** The time of day may be left out, even before a zone. */
function readAfterDay(text: string): Clock | undefined {
  if (text === '') return MIDNIGHT;
  return readClock(/^ (?:[a-z]|[+-]\d)/.test(text) ? ` 0:0${text}` : text);
}

function readClock(text: string): Clock | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const numbers = (from: number) => match.slice(from, from + 3).map((field = '0') => Number(field));
  const [hour, minute, second] = numbers(1);
  const [fraction = '', half, sign] = match.slice(4);
  const [zoneHours, zoneMinutes, zoneSeconds] = numbers(7);
  const zoneName = match[10];
  const named = zoneName ? findZone(zoneName) : undefined;
  if (zoneName && !named) return undefined;
  const isZone = zoneHours <= MAX_ZONE_HOURS && zoneMinutes <= 59 && zoneSeconds <= 59;
  if (minute > 59 || second > 60 || (half && hour > 12) || !isZone) {
    return { ...MIDNIGHT, time: Number.POSITIVE_INFINITY };
  }
  const hourOfDay = half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour;
  const micros = Math.round(Number(`0.${fraction}e6`));
  const offset = microsOf(zoneHours, zoneMinutes, zoneSeconds) / MICROS_PER_SECOND;
  return {
    time: microsOf(hourOfDay, minute, second) + micros,
    nanos: Math.trunc(Number(`0.${fraction}e9`)) - micros * 1000,
    zone: sign ? fixedZone(sign === '-' ? -offset : offset, '') : named,
  };
}

function microsOf(hours: number, minutes: number, seconds: number): number {
  return hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE + seconds * MICROS_PER_SECOND;
}
