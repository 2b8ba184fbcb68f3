import { ShoalError } from '../../errors/shoal-error.ts';
import { divideRounded } from '../../types/decimal.ts';
import { readBigInt, readFloat, readInterval } from '../../types/nested-reader.ts';
import { FLOAT, OPEN } from '../../types/nested-tags.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import { multiplyInterval } from './intervals.ts';

/** Among `count` values in order, from 0. */
export function discretePlace(fraction: number, count: number): number {
  return Math.max(Math.ceil(checkedFraction(fraction) * count) - 1, 0);
}

/** It may lie between two values. */
export function continuousPlace(fraction: number, count: number): number {
  return checkedFraction(fraction) * (count - 1);
}

function checkedFraction(fraction: number): number {
  if (fraction >= 0 && fraction <= 1) return fraction;
  const message = `a percentile must be between 0 and 1, not ${fraction}`;
  throw new ShoalError('numericValueOutOfRange', message);
}

/** Writes the value that lies a `share` of the way from one item to another. */
export function writeBetween(
  out: NestedWriter,
  bytes: Uint8Array,
  from: number,
  to: number,
  share: number,
): void {
  if (bytes[from] === FLOAT) {
    const [a, b] = [readFloat(bytes, from), readFloat(bytes, to)];
    out.writeFloat(Number.isFinite(b - a) ? a + (b - a) * share : a * (1 - share) + b * share);
  } else if (bytes[from] === OPEN) {
    const [a, b] = [readInterval(bytes, from), readInterval(bytes, to)];
    const step = multiplyInterval(b.months - a.months, b.days - a.days, b.micros - a.micros, share);
    out.writeInterval(a.months + step.months, a.days + step.days, a.micros + step.micros);
  } else {
    const [a, b] = [readBigInt(bytes, from), readBigInt(bytes, to)];
    out.writeBigInt(a + divideRounded((b - a) * BigInt(Math.round(share * 2 ** 64)), 1n << 64n));
  }
}
