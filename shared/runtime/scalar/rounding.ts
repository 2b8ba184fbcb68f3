import { divideRounded, powerOfTen } from '../../types/decimal.ts';
import { MAX_DECIMAL_PRECISION } from '../../types/sql-type.ts';
import { roundHalfAway } from './floats.ts';

const POWERS_OF_TEN = Float64Array.from({ length: 310 }, (_, exponent) => Number(`1e${exponent}`));

/** The nearest double, for an exponent that is not negative. `10 ** n` is not always that. */
export function tenTo(exponent: number): number {
  return POWERS_OF_TEN[Math.min(exponent, POWERS_OF_TEN.length - 1)];
}

/** Halves go away from zero. The truncated quotient of two safe integers is exact. */
export function roundedQuotient(value: number, divisor: number): number {
  const quotient = Math.trunc(value / divisor);
  return quotient + Math.trunc((2 * (value - quotient * divisor)) / divisor);
}

// Each of these makes the last `count` digits of a whole number zero.

function droppedDigits(count: number): number {
  return Math.min(Math.max(count, 0), MAX_DECIMAL_PRECISION + 1);
}

export function roundDigits(value: number, count: number): number {
  const unit = tenTo(droppedDigits(count));
  return roundedQuotient(value, unit) * unit;
}

export function truncateDigits(value: number, count: number): number {
  const unit = tenTo(droppedDigits(count));
  return Math.trunc(value / unit) * unit;
}

export function roundWideDigits(value: bigint, count: number): bigint {
  const unit = powerOfTen(droppedDigits(count));
  return divideRounded(value, unit) * unit;
}

export function truncateWideDigits(value: bigint, count: number): bigint {
  return value - (value % powerOfTen(droppedDigits(count)));
}

// Each of these keeps `places` decimal places of a float.

export function roundPlaces(value: number, places: number): number {
  return atPlaces(roundHalfAway, value, places);
}

export function truncatePlaces(value: number, places: number): number {
  return atPlaces(Math.trunc, value, places);
}

function atPlaces(toWhole: (value: number) => number, value: number, places: number): number {
  if (!Number.isFinite(value)) return value;
  const unit = tenTo(Math.abs(places));
  if (places < 0) return toWhole(value / unit) * unit || 0;
  // From 2^53 on, there are no digits that far right to drop.
  return Math.abs(value * unit) < 2 ** 53 ? toWhole(value * unit) / unit : value;
}
