import { DAYS_PER_MONTH, floorMod, MICROS_PER_DAY } from './calendar.ts';

/** Months and days have 32 bits, as in PostgreSQL and Arrow. */
export function intervalFits(months: number, days: number, micros: number): boolean {
  return (months | 0) === months && (days | 0) === days && Number.isSafeInteger(micros);
}

/** An interval's length is this many days, at 30 to a month, and `intervalRest` microseconds. */
export function intervalDays(months: number, days: number, micros: number): number {
  const carried = Math.round((micros - intervalRest(micros)) / MICROS_PER_DAY);
  return months * DAYS_PER_MONTH + days + carried;
}

export function intervalRest(micros: number): number {
  return floorMod(micros, MICROS_PER_DAY);
}

/** Negative, zero or positive, by length. */
export function orderIntervals(
  aMonths: number,
  aDays: number,
  aMicros: number,
  bMonths: number,
  bDays: number,
  bMicros: number,
): number {
  return (
    intervalDays(aMonths, aDays, aMicros) - intervalDays(bMonths, bDays, bMicros) ||
    intervalRest(aMicros) - intervalRest(bMicros)
  );
}
