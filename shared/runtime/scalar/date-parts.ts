import {
  dayOf,
  daysFromCivil,
  floorMod,
  monthOf,
  weekdayOf,
  yearOf,
} from '../../types/calendar.ts';

/** People count no year, century or millennium 0: the one before 1 is -1. */
function skipZero(count: number): number {
  return count > 0 ? count : count - 1;
}

export function extractYear(days: number): number {
  return skipZero(yearOf(days));
}

export function extractDecade(days: number): number {
  return Math.floor(yearOf(days) / 10);
}

export function extractCentury(days: number): number {
  return skipZero(Math.ceil(yearOf(days) / 100));
}

export function extractMillennium(days: number): number {
  return skipZero(Math.ceil(yearOf(days) / 1000));
}

export function extractQuarter(days: number): number {
  return ((monthOf(days) + 2) / 3) | 0;
}

export function extractDayOfYear(days: number): number {
  return days - truncateToYear(days) + 1;
}

export function extractIsoWeekday(days: number): number {
  return weekdayOf(days) || 7;
}

/** An ISO week belongs to the year of its Thursday. */
function thursdayOf(days: number): number {
  return truncateToWeek(days) + 3;
}

export function extractIsoYear(days: number): number {
  return extractYear(thursdayOf(days));
}

export function extractWeek(days: number): number {
  return ((extractDayOfYear(thursdayOf(days)) + 6) / 7) | 0;
}

export function truncateToWeek(days: number): number {
  return days - extractIsoWeekday(days) + 1;
}

export function truncateToMonth(days: number): number {
  return days - dayOf(days) + 1;
}

export function truncateToQuarter(days: number): number {
  return daysFromCivil(yearOf(days), extractQuarter(days) * 3 - 2, 1);
}

export function truncateToYear(days: number): number {
  return daysFromCivil(yearOf(days), 1, 1);
}

/** The start of a span of `years`, where one such span starts in the year `origin`. */
function truncateToYears(days: number, years: number, origin: number): number {
  const year = yearOf(days);
  return daysFromCivil(year - floorMod(year - origin, years), 1, 1);
}

export function truncateToDecade(days: number): number {
  return truncateToYears(days, 10, 0);
}

export function truncateToCentury(days: number): number {
  return truncateToYears(days, 100, 1);
}

export function truncateToMillennium(days: number): number {
  return truncateToYears(days, 1000, 1);
}

/** The year and week of ISO 8601 as one number, like 202401. */
export function extractYearWeek(days: number): number {
  const year = extractIsoYear(days);
  return year * 100 + Math.sign(year) * extractWeek(days);
}

export function extractEra(days: number): number {
  return yearOf(days) > 0 ? 1 : 0;
}
