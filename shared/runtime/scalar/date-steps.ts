// Moving along the calendar, and measuring on it.

import { quoted } from '../../errors/data-errors.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import {
  addMonths,
  dayOf,
  daysFromCivil,
  daysInMonth,
  floorMod,
  MICROS_PER_DAY,
  monthOf,
  WEEKDAY_NAMES,
  weekdayOf,
  yearOf,
} from '../../types/calendar.ts';
import type { Interval } from '../../types/datum.ts';

const LONGEST_MONTH = 31;

function lengthOfMonth(days: number): number {
  return daysInMonth(yearOf(days), monthOf(days));
}

/** Months since January of 1 BC. */
export function monthIndex(days: number): number {
  return yearOf(days) * 12 + monthOf(days) - 1;
}

export function lastDayOfMonth(days: number): number {
  return days - dayOf(days) + lengthOfMonth(days);
}

/** February 29th overflows into March, as in Redshift's DATEADD. */
export function addYears(days: number, years: number): number {
  return daysFromCivil(yearOf(days) + years, monthOf(days), dayOf(days));
}

export function addMonthsKeepingEnd(days: number, months: number): number {
  const moved = addMonths(days, months);
  return days === lastDayOfMonth(days) ? lastDayOfMonth(moved) : moved;
}

export function monthsBetween(
  day: number,
  time: number,
  fromDay: number,
  fromTime: number,
): number {
  const months = monthIndex(day) - monthIndex(fromDay);
  const days = dayOf(day) - dayOf(fromDay);
  if (days === 0 || (day === lastDayOfMonth(day) && fromDay === lastDayOfMonth(fromDay)))
    return months;
  return months + (days + (time - fromTime) / MICROS_PER_DAY) / LONGEST_MONTH;
}

/** What `micros` adds to the whole units in `days`, when the sum is cut towards zero. */
export function wholeUnitsPast(days: number, micros: number, unit: number): number {
  return (days || micros) < 0 ? Math.ceil(micros / unit) : Math.floor(micros / unit);
}

export function wholeDays(fromDay: number, fromTime: number, day: number, time: number): number {
  return day - fromDay + wholeUnitsPast(day - fromDay, time - fromTime, MICROS_PER_DAY);
}

/** How many months can be added to the earlier moment without passing the later. */
export function wholeMonths(fromDay: number, fromTime: number, day: number, time: number): number {
  if ((day - fromDay || time - fromTime) < 0) return -wholeMonths(day, time, fromDay, fromTime);
  const months = monthIndex(day) - monthIndex(fromDay);
  return (day - addMonths(fromDay, months) || time - fromTime) < 0 ? months - 1 : months;
}

/** Subtracts field by field. A month that is borrowed is as long as that of the earlier moment. */
export function ageOf(day: number, time: number, fromDay: number, fromTime: number): Interval {
  if ((day - fromDay || time - fromTime) < 0) {
    const { months, days, micros } = ageOf(fromDay, fromTime, day, time);
    return { months: 0 - months, days: 0 - days, micros: 0 - micros };
  }
  const days = dayOf(day) - dayOf(fromDay) - (time < fromTime ? 1 : 0);
  return {
    months: monthIndex(day) - monthIndex(fromDay) - (days < 0 ? 1 : 0),
    days: days < 0 ? days + lengthOfMonth(fromDay) : days,
    micros: floorMod(time - fromTime, MICROS_PER_DAY),
  };
}

/** Any start of a name that fits only one day will do. */
export function weekdayNamed(text: string): number {
  const start = text.trim().toLowerCase();
  const [name, other] = WEEKDAY_NAMES.filter((each) => each.toLowerCase().startsWith(start));
  if (name && !other) return WEEKDAY_NAMES.indexOf(name);
  throw new ShoalError('invalidDatetimeFormat', `${quoted(text)} is no day of the week`);
}

export function nextWeekday(days: number, weekday: number): number {
  return days + 1 + floorMod(weekday - weekdayOf(days) - 1, 7);
}
