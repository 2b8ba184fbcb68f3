import { ShoalError } from '../../errors/shoal-error.ts';
import {
  daysFromCivil,
  daysInMonth,
  MICROS_PER_DAY,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../types/calendar.ts';
import type { Interval } from '../../types/datum.ts';
import { roundHalfEven } from './floats.ts';
import { checkInterval } from './intervals.ts';

function failField(what: string, fields: string): never {
  throw new ShoalError('datetimeFieldOverflow', `${what} field value out of range: ${fields}`);
}

/** A negative year is BC. */
export function makeDate(yearOfEra: number, month: number, day: number): number {
  const year = yearOfEra < 0 ? yearOfEra + 1 : yearOfEra;
  const exists = yearOfEra !== 0 && month >= 1 && month <= 12 && day >= 1;
  if (exists && day <= daysInMonth(year, month)) return daysFromCivil(year, month, day);
  return failField('date', `${yearOfEra}-${month}-${day}`);
}

export function makeTime(hour: number, minute: number, second: number): number {
  const time = (hour * 60 + minute) * MICROS_PER_MINUTE + roundHalfEven(second * MICROS_PER_SECOND);
  const exists = hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
  return exists && time <= MICROS_PER_DAY ? time : failField('time', `${hour}:${minute}:${second}`);
}

export function makeInterval(
  months: number,
  days: number,
  minutes: number,
  seconds: number,
): Interval {
  const micros = minutes * MICROS_PER_MINUTE + roundHalfEven(seconds * MICROS_PER_SECOND) + 0;
  checkInterval(months, days, micros);
  return { months: months + 0, days: days + 0, micros };
}

/** The fraction of a count of seconds, in microseconds. */
export function microsPastSecond(seconds: number): number {
  if (Number.isFinite(seconds)) {
    return roundHalfEven((seconds - Math.floor(seconds)) * MICROS_PER_SECOND);
  }
  throw new ShoalError('datetimeFieldOverflow', `timestamp out of range: ${seconds}`);
}
