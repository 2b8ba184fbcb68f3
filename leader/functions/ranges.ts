import { magnitude, type Range, rangeOfValues } from '../../shared/types/range.ts';

/** Of the bytes, characters or items in one value. */
export const COUNT_RANGE = rangeBetween(0, 2 ** 31 - 1);

/** The image of a range under a function that never rises, or never falls. */
export function mapRange({ min, max }: Range, monotone: (value: bigint) => bigint): Range {
  return rangeOfValues([monotone(min), monotone(max)]);
}

export function rangeBetween(min: number, max: number): Range {
  return { min: BigInt(min), max: BigInt(max) };
}

export function sumRange(a: Range, b: Range): Range {
  return { min: a.min + b.min, max: a.max + b.max };
}

export function negatedRange(range: Range): Range {
  return mapRange(range, (value) => -value);
}

export function productRange(a: Range, b: Range): Range {
  return rangeOfValues([a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max]);
}

export function quotientRange(a: Range, b: Range): Range {
  const divisors = [b.min, -1n, 1n, b.max].filter((n) => n !== 0n && b.min <= n && n <= b.max);
  if (divisors.length === 0) return rangeBetween(0, 0);
  return rangeOfValues(divisors.flatMap((divisor) => [a.min / divisor, a.max / divisor]));
}

/** A remainder has the sign of the dividend, and is smaller than the divisor. */
export function remainderRange(a: Range, b: Range): Range {
  const most = magnitude(b) > 0n ? magnitude(b) - 1n : 0n;
  const limited = (value: bigint) => (value > most ? most : value < -most ? -most : value);
  return rangeOfValues([0n, limited(a.min), limited(a.max)]);
}
