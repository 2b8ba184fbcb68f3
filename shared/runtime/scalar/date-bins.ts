// Bins of one width, of which one starts at an origin.

import { ShoalError } from '../../errors/shoal-error.ts';
import { daysFromCivil, floorMod, MICROS_PER_DAY, wideTimestampAt } from '../../types/calendar.ts';
import { monthIndex } from './date-steps.ts';

export function checkBinWidth(months: number, days: number, micros: number): void {
  if (months !== 0 && (days !== 0 || micros !== 0)) {
    const message = 'bins whose width has both months and days or time are not supported';
    throw new ShoalError('featureNotSupported', message);
  }
  if ((months || days * MICROS_PER_DAY + micros) > 0) return;
  throw new ShoalError('datetimeFieldOverflow', 'the width of a bin must be greater than zero');
}

/** The first day of the bin. Only the origin's month counts. */
export function monthBinStart(months: number, day: number, originDay: number): number {
  const month = monthIndex(day);
  const first = month - floorMod(month - monthIndex(originDay), months);
  return daysFromCivil(Math.floor(first / 12), floorMod(first, 12) + 1, 1);
}

/** Infinity if doubles cannot tell, which makes a guess miss. */
export function binStart(days: number, micros: number, value: number, origin: number): number {
  const width = days * MICROS_PER_DAY + micros;
  if (width > Number.MAX_SAFE_INTEGER) return Number.POSITIVE_INFINITY;
  return value - floorMod(floorMod(value, width) - floorMod(origin, width), width);
}

export function wideBinStart(days: number, micros: number, value: bigint, origin: bigint): bigint {
  const width = wideTimestampAt(days, micros);
  const rest = (value - origin) % width;
  return value - (rest < 0n ? rest + width : rest);
}
