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
/** A zone is allowed and ignored, as PostgreSQL does for a timestamp without one. */
const TIME =
  /^[t ](\d\d?):(\d\d?)(?::(\d\d?)(\.\d*)?)?(?: ?([ap])m)?(?: ?(?:z|utc|gmt|[+-]\d\d?(?::?\d\d){0,2}))?$/;

type TypeName = 'DATE' | 'TIMESTAMP';

export function parseDate(text: string): number {
  const { days } = readDatetime(text, 'DATE');
  if ((days | 0) !== days) throw datetimeOutOfRange(text, 'DATE');
  return days;
}

export function parseTimestamp(text: string): bigint {
  const { days, time } = readDatetime(text, 'TIMESTAMP');
  const micros = wideTimestampAt(days, time);
  if (BigInt.asIntN(64, micros) !== micros) throw datetimeOutOfRange(text, 'TIMESTAMP');
  return micros;
}

function readDatetime(text: string, type: TypeName): { days: number; time: number } {
  const typed = text.trim().toLowerCase().replace(/\s+/g, ' ');
  if (typed === 'epoch') return { days: 0, time: 0 };
  for (const form of DAY_FORMS) {
    const match = form.exec(typed);
    if (!match?.groups) continue;
    const rest = typed.slice(match[0].length);
    const month = monthNumber(match.groups.month);
    const time = readTime(rest.replace(ERA, ''));
    if (month === undefined || time === undefined) break;

    const yearOfEra = Number(match.groups.year);
    const year = rest.includes('bc') ? 1 - yearOfEra : yearOfEra;
    const day = Number(match.groups.day);
    const exists = yearOfEra > 0 && month >= 1 && month <= 12 && day >= 1;
    if (!exists || day > daysInMonth(year, month) || time > MICROS_PER_DAY) {
      throw datetimeOutOfRange(text, type);
    }
    return { days: daysFromCivil(year, month, day), time };
  }
  throw invalidDatetime(text, type, type === 'DATE' ? '2024-01-31' : '2024-01-31 13:45:00');
}

function monthNumber(text: string): number | undefined {
  if (/^\d/.test(text)) return Number(text);
  const index = MONTH_NAMES.findIndex((name) => name.startsWith(text));
  return index < 0 ? undefined : index + 1;
}

/** Microseconds since midnight: Infinity if a field is too large, undefined if it is no time. */
function readTime(text: string): number | undefined {
  if (text === '') return 0;
  const match = TIME.exec(text);
  if (!match) return undefined;
  const [hour, minute, second] = match.slice(1, 4).map((field = '0') => Number(field));
  const [fraction = '', half] = match.slice(4);
  if (minute > 59 || second > 60 || (half && hour > 12)) return Number.POSITIVE_INFINITY;
  const hourOfDay = half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour;
  return (
    hourOfDay * MICROS_PER_HOUR +
    minute * MICROS_PER_MINUTE +
    second * MICROS_PER_SECOND +
    Math.round(Number(`0${fraction}e6`))
  );
}
