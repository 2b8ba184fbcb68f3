import { datetimeOutOfRange, invalidDatetime } from '../errors/data-errors.ts';
import { DAYS_PER_MONTH, MICROS_PER_DAY } from './calendar.ts';
import type { Interval } from './datum.ts';
import { intervalFits } from './interval.ts';
import { type TimeUnit, timeUnitNamed, UNIT_LENGTHS } from './time-unit.ts';

/** So many of a unit, with the count as it was written. */
type Term = readonly [count: string, unit: TimeUnit];

const CLOCK = /^(\d+):(\d\d?)(?::(\d\d?))?(\.\d*)?(?: |$)/;
const YEARS_AND_MONTHS = /^(\d+)-(\d|0\d|1[01])(?: |$)/;
const QUANTITY = /^(\d+(?:\.\d*)?|\.\d+) ?([a-z]*),? ?/;
const ISO_8601 =
  /^p(?!$)(?:([-\d.]+)y)?(?:([-\d.]+)m)?(?:([-\d.]+)w)?(?:([-\d.]+)d)?(?:t(?!$)(?:([-\d.]+)h)?(?:([-\d.]+)m)?(?:([-\d.]+)s)?)?$/;
const ISO_UNITS: readonly TimeUnit[] = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second'];

/** Reads `1 year 2 mons`, `1.5h ago`, `1-2 3 04:05:06` and `P1Y2M3DT4H`. */
export function parseInterval(text: string): Interval {
  const typed = text.trim().toLowerCase().replace(/\s+/g, ' ').replace(/^@ ?/, '');
  const terms = typed.startsWith('p') ? readIso(typed) : readTerms(typed.replace(/ ago$/, ''));
  if (!terms?.length) throw invalidDatetime(text, 'INTERVAL', '1 year 2 months 3 days 04:05:06');

  const sign = typed.endsWith(' ago') ? -1 : 1;
  let [months, days, micros] = [0, 0, 0];
  for (const term of terms) {
    const length = lengthOf(term);
    months += sign * length.months;
    days += sign * length.days;
    micros += sign * length.micros;
    if (!intervalFits(months, days, micros)) throw datetimeOutOfRange(text, 'INTERVAL');
  }
  return { months, days, micros };
}

function readIso(text: string): Term[] | undefined {
  const counts = ISO_8601.exec(text)?.slice(1);
  if (counts?.some((count) => count && Number.isNaN(Number(count)))) return undefined;
  return counts?.flatMap((count, index): Term[] => (count ? [[count, ISO_UNITS[index]]] : []));
}

function readTerms(text: string): Term[] | undefined {
  const terms: Term[] = [];
  for (let rest = text; rest !== ''; ) {
    const sign = rest.startsWith('-') ? '-' : '';
    const next = readUnsigned(rest.replace(/^[+-] ?/, ''));
    if (!next) return undefined;
    for (const [count, unit] of next.terms) {
      if (terms.some(([, seen]) => seen === unit)) return undefined;
      terms.push([sign + count, unit]);
    }
    rest = next.rest;
  }
  return terms;
}

function readUnsigned(text: string): { terms: Term[]; rest: string } | undefined {
  const clock = CLOCK.exec(text);
  if (clock) {
    const [read, first, second, third, fraction = ''] = clock;
    // Two fields are hours and minutes, unless a fraction shows that the last is seconds.
    const [hours, minutes, seconds] =
      fraction && !third ? ['0', first, second] : [first, second, third ?? '0'];
    if (Number(minutes) > 59 || Number(seconds) > 60) return undefined;
    const terms: Term[] = [
      [hours, 'hour'],
      [minutes, 'minute'],
      [seconds + fraction, 'second'],
    ];
    return { terms, rest: text.slice(read.length) };
  }
  const yearsAndMonths = YEARS_AND_MONTHS.exec(text);
  if (yearsAndMonths) {
    const [read, years, months] = yearsAndMonths;
    const count = String(Number(years) * 12 + Number(months));
    return { terms: [[count, 'month']], rest: text.slice(read.length) };
  }
  const quantity = QUANTITY.exec(text);
  if (!quantity) return undefined;
  const [read, count, word] = quantity;
  const rest = text.slice(read.length);
  const unit = word ? timeUnitNamed(word) : impliedUnit(rest);
  return unit && { terms: [[count, unit]], rest };
}

/** A bare number is days before a time of day, and seconds at the end. */
function impliedUnit(rest: string): TimeUnit | undefined {
  if (rest === '') return 'second';
  return /^[+-]?\d+:/.test(rest) ? 'day' : undefined;
}

/** A fraction spills into smaller parts, except that years are rounded to whole months. */
function lengthOf([count, unit]: Term): Interval {
  const [size, part] = UNIT_LENGTHS[unit];
  const sign = count.startsWith('-') ? -1 : 1;
  const [digits, decimals = ''] = count.replace('-', '').split('.');
  const whole = sign * Number(digits) * size;
  const fraction = Number(`0.${decimals}`) * size;
  if (part === 'micros') return { months: 0, days: 0, micros: whole + sign * Math.round(fraction) };
  if (part === 'months' && unit !== 'month') {
    return { months: whole + sign * Math.round(fraction), days: 0, micros: 0 };
  }
  const spilled = part === 'months' ? fraction * DAYS_PER_MONTH : fraction;
  return {
    months: part === 'months' ? whole : 0,
    days: (part === 'days' ? whole : 0) + sign * Math.floor(spilled),
    micros: sign * Math.round((spilled % 1) * MICROS_PER_DAY),
  };
}
