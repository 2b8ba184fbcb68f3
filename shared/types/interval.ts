import { DAYS_PER_MONTH, floorMod, MICROS_PER_DAY } from './calendar.ts';
import type { Interval } from './datum.ts';

/** Months and days have 32 bits, as in PostgreSQL and Arrow. */
export function intervalFits(months: number, days: number, micros: number): boolean {
  return (months | 0) === months && (days | 0) === days && Number.isSafeInteger(micros);
}

/** Orders by length, with 30 days to a month and 24 hours to a day. */
export function compareIntervals(a: Interval, b: Interval): number {
  return wholeDays(a) - wholeDays(b) || timeOfDay(a) - timeOfDay(b);
}

function timeOfDay({ micros }: Interval): number {
  return floorMod(micros, MICROS_PER_DAY);
}

function wholeDays(interval: Interval): number {
  const { months, days, micros } = interval;
  const carried = Math.round((micros - timeOfDay(interval)) / MICROS_PER_DAY);
  return months * DAYS_PER_MONTH + days + carried;
}
