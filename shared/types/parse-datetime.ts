import { datetimeOutOfRange, invalidDatetime } from '../errors/data-errors.ts';
import {
  daysFromCivil,
  daysInMonth,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  wideTimestampAt,
} from './calendar.ts';

const MONTH_NAMES = [
  'january',
  'february',
  'march',
  'april',
  'may',
  'june',
  'july',
  'august',
  'september',
  'october',
  'november',
  'december',
];

/** Only forms with one reading: `01/02/03` has three, and `01/02/2003` has two. */
const DAY_FORMS = [
  /^(?<year>\d{3,9})(?<mark>[-/.])(?<month>\d\d?|[a-z]{3,9})\k<mark>(?<day>\d\d?)(?!\d)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /^(?<month>[a-z]{3,9})[- ](?<day>\d\d?)(?:-|,? )(?<year>\d{3,9})(?!\d)/,
  /^(?<day>\d\d?)[- ](?<month>[a-z]{3,9})[- ](?<year>\d{3,9})(?!\d)/,
];
const ERA = / ?(?:\(bc\)|bc|ad)/;
const TIME =
  /^[t ](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?(?: ?([ap])m)?(?: ?(?:z|utc|gmt|([+-])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?))?$/;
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
  /** Microseconds ahead of UTC. Types without a zone ignore it, as PostgreSQL's do. */
  readonly offset: number;
}

const MIDNIGHT: Clock = { time: 0, nanos: 0, offset: 0 };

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

/** Without an offset, the time is in UTC. */
export function parseTimestampTz(text: string): bigint {
  const { days, time, offset } = readDatetime(text, 'TIMESTAMPTZ');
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
  if (typed === 'epoch') return { days: 0, ...MIDNIGHT };
  for (const form of DAY_FORMS) {
    const match = form.exec(typed);
    if (!match?.groups) continue;
    const rest = typed.slice(match[0].length);
    const month = monthNumber(match.groups.month);
    const time = rest.replace(ERA, '');
    const clock = time === '' && type !== 'TIME' ? MIDNIGHT : readClock(time);
    if (month === undefined || !clock) break;

    const yearOfEra = Number(match.groups.year);
    const year = rest.includes('bc') ? 1 - yearOfEra : yearOfEra;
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
  const index = MONTH_NAMES.findIndex((name) => name.startsWith(text));
  return index < 0 ? undefined : index + 1;
}

function readClock(text: string): Clock | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const numbers = (from: number) => match.slice(from, from + 3).map((field = '0') => Number(field));
  const [hour, minute, second] = numbers(1);
  const [fraction = '', half, sign] = match.slice(4);
  const [zoneHours, zoneMinutes, zoneSeconds] = numbers(7);
  const isZone = zoneHours <= MAX_ZONE_HOURS && zoneMinutes <= 59 && zoneSeconds <= 59;
  if (minute > 59 || second > 60 || (half && hour > 12) || !isZone) {
    return { ...MIDNIGHT, time: Number.POSITIVE_INFINITY };
  }
  const hourOfDay = half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour;
  const micros = Math.round(Number(`0.${fraction}e6`));
  return {
    time: microsOf(hourOfDay, minute, second) + micros,
    nanos: Math.trunc(Number(`0.${fraction}e9`)) - micros * 1000,
    offset: (sign === '-' ? -1 : 1) * microsOf(zoneHours, zoneMinutes, zoneSeconds),
  };
}

function microsOf(hours: number, minutes: number, seconds: number): number {
  return hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE + seconds * MICROS_PER_SECOND;
}
