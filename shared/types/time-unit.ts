import { MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from './calendar.ts';
import type { Interval } from './datum.ts';

const SPELLINGS = {
  microsecond: [
    'microseconds',
    'us',
    'usec',
    'usecs',
    'usecond',
    'useconds',
    'microsec',
    'microsecs',
  ],
  millisecond: [
    'milliseconds',
    'ms',
    'msec',
    'msecs',
    'msecond',
    'mseconds',
    'millisec',
    'millisecs',
    'millisecon',
  ],
  second: ['seconds', 's', 'sec', 'secs'],
  minute: ['minutes', 'm', 'min', 'mins'],
  hour: ['hours', 'h', 'hr', 'hrs'],
  day: ['days', 'd'],
  week: ['weeks', 'w'],
  month: ['months', 'mon', 'mons'],
  quarter: ['quarters', 'qtr', 'qtrs'],
  year: ['years', 'y', 'yr', 'yrs'],
  decade: ['decades', 'dec', 'decs'],
  century: ['centuries', 'c', 'cent', 'cents'],
  millennium: ['millennia', 'millenniums', 'mil', 'mils'],
};

export type TimeUnit = keyof typeof SPELLINGS;

/** Each unit as so many of one part of an interval. */
export const UNIT_LENGTHS: Readonly<Record<TimeUnit, readonly [number, keyof Interval]>> = {
  microsecond: [1, 'micros'],
  millisecond: [1000, 'micros'],
  second: [MICROS_PER_SECOND, 'micros'],
  minute: [MICROS_PER_MINUTE, 'micros'],
  hour: [MICROS_PER_HOUR, 'micros'],
  day: [1, 'days'],
  week: [7, 'days'],
  month: [1, 'months'],
  quarter: [3, 'months'],
  year: [12, 'months'],
  decade: [120, 'months'],
  century: [1200, 'months'],
  millennium: [12_000, 'months'],
};

/** The unit that a lower-case word names, in an interval or as an argument of `date_part`. */
export function timeUnitNamed(word: string): TimeUnit | undefined {
  const units = Object.keys(SPELLINGS) as TimeUnit[];
  return units.find((unit) => unit === word || SPELLINGS[unit].includes(word));
}
