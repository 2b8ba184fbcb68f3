import { MICROS_PER_DAY } from './calendar.ts';
import type { SqlType } from './sql-type.ts';

/** Inclusive bounds on the values of an exact type. */
export interface Range {
  readonly min: bigint;
  readonly max: bigint;
}

export function signedRange(bits: number): Range {
  const half = 1n << BigInt(bits - 1);
  return { min: -half, max: half - 1n };
}

export function symmetricRange(max: bigint): Range {
  return { min: -max, max };
}

/** The whole numbers that a double holds exactly. */
export const SAFE_RANGE = symmetricRange(BigInt(Number.MAX_SAFE_INTEGER));

/** The values that a type admits, or undefined if it is not exact. */
export function rangeOfType(type: SqlType): Range | undefined {
  switch (type.kind) {
    case 'boolean':
      return { min: 0n, max: 1n };
    case 'smallint':
      return signedRange(16);
    case 'integer':
    case 'date':
      return signedRange(32);
    case 'bigint':
    case 'timestamp':
    case 'timestamptz':
    case 'timestamp_ns':
      return signedRange(64);
    case 'time':
      return { min: 0n, max: BigInt(MICROS_PER_DAY) };
    case 'decimal':
      return symmetricRange(10n ** BigInt(type.precision) - 1n);
    default:
      return undefined;
  }
}

export function rangeOfValues(values: readonly bigint[]): Range {
  return {
    min: values.reduce((a, b) => (b < a ? b : a)),
    max: values.reduce((a, b) => (b > a ? b : a)),
  };
}

export function unionRange(a: Range, b: Range): Range {
  return rangeOfValues([a.min, a.max, b.min, b.max]);
}

/** The part of `range` inside `bounds`; the nearest bound if they do not meet. */
export function clampRange(range: Range, bounds: Range): Range {
  const clamp = (n: bigint) => (n < bounds.min ? bounds.min : n > bounds.max ? bounds.max : n);
  return { min: clamp(range.min), max: clamp(range.max) };
}

export function containsRange(outer: Range, inner: Range): boolean {
  return outer.min <= inner.min && inner.max <= outer.max;
}

export function magnitude({ min, max }: Range): bigint {
  return -min > max ? -min : max;
}
