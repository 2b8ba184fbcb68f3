import {
  DAYS_PER_MONTH,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  SECONDS_PER_DAY,
} from '../../types/calendar.ts';
import type { Interval } from '../../types/datum.ts';
import { intervalDays, intervalFits, intervalRest } from '../../types/interval.ts';
import { failDivisionByZero, failIntervalOverflow } from './failures.ts';
import { roundHalfEven } from './floats.ts';

const DAYS_PER_YEAR = 365.25;

export function checkInterval(months: number, days: number, micros: number): void {
  if (!intervalFits(months, days, micros)) failIntervalOverflow();
}

export function multiplyInterval(
  months: number,
  days: number,
  micros: number,
  factor: number,
): Interval {
  return spillFractions(months * factor, days * factor, micros * factor);
}

export function divideInterval(
  months: number,
  days: number,
  micros: number,
  divisor: number,
): Interval {
  if (divisor === 0) failDivisionByZero();
  return spillFractions(months / divisor, days / divisor, micros / divisor);
}

/** Fractions of months go to days, and of days to time. Nothing is carried upwards from time. */
function spillFractions(months: number, days: number, micros: number): Interval {
  // Rounding keeps a third of a month from being a hair short of ten days.
  const toMillionths = (value: number) => roundHalfEven(value * 1e6) / 1e6;
  const spilledDays = toMillionths((months % 1) * DAYS_PER_MONTH);
  const seconds = toMillionths(((days % 1) + (spilledDays % 1)) * SECONDS_PER_DAY);
  const interval = {
    months: Math.trunc(months) + 0,
    days: Math.trunc(days) + Math.trunc(spilledDays) + Math.trunc(seconds / SECONDS_PER_DAY) + 0,
    micros: roundHalfEven(micros + (seconds % SECONDS_PER_DAY) * MICROS_PER_SECOND) + 0,
  };
  checkInterval(interval.months, interval.days, interval.micros);
  return interval;
}

/** The day to take from `days` and give to `micros`, so that the two do not differ in sign. */
export function borrowedDay(days: number, micros: number): number {
  return days * micros < 0 ? Math.sign(days) : 0;
}

export function intervalSeconds(months: number, days: number, micros: number): number {
  const allDays = Math.trunc(months / 12) * DAYS_PER_YEAR + (months % 12) * DAYS_PER_MONTH + days;
  return (allDays * MICROS_PER_DAY + micros) / MICROS_PER_SECOND + 0;
}

export function justifyHours(months: number, days: number, micros: number): Interval {
  const rest = micros % MICROS_PER_DAY;
  const allDays = days + Math.round((micros - rest) / MICROS_PER_DAY);
  const borrowed = borrowedDay(allDays, rest);
  checkInterval(months, allDays, rest);
  return { months, days: allDays - borrowed, micros: rest + borrowed * MICROS_PER_DAY };
}

export function justifyDays(months: number, days: number, micros: number): Interval {
  const rest = days % DAYS_PER_MONTH;
  const allMonths = months + (days - rest) / DAYS_PER_MONTH;
  const borrowed = allMonths * rest < 0 ? Math.sign(allMonths) : 0;
  checkInterval(allMonths, rest, micros);
  return { months: allMonths - borrowed, days: rest + borrowed * DAYS_PER_MONTH, micros };
}

/** The same length, in parts that are all of one sign and carry nothing. */
export function justifyInterval(months: number, days: number, micros: number): Interval {
  const [whole, rest] = [intervalDays(months, days, micros), intervalRest(micros)];
  const borrowed = borrowedDay(whole, rest);
  return justifyDays(0, whole - borrowed, rest + borrowed * MICROS_PER_DAY);
}
