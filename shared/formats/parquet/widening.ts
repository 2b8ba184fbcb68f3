// A table's column may be of a wider type than one of its files stores.

import type { Value, Zone } from '../../pruning/zone.ts';
import { powerOfTen } from '../../types/decimal.ts';
import { NANOS_PER_UNIT } from '../../types/moments.ts';
import { rangeOfType } from '../../types/range.ts';
import { isExact, isFloat, type SqlType, scaleOf } from '../../types/sql-type.ts';

/** A stored value is sound, but the wanted type cannot hold it. */
export class Unrepresentable extends Error {}

/** What the values of one exact type are multiplied by to become those of a wider one. */
export function factorBetween(stored: SqlType, wanted: SqlType): bigint {
  const [from, to] = [NANOS_PER_UNIT[stored.kind], NANOS_PER_UNIT[wanted.kind]];
  return from && to ? from / to : powerOfTen(scaleOf(wanted) - scaleOf(stored));
}

/** What the values of an exact type are divided by to become doubles. */
export function divisorOf(stored: SqlType): number {
  return Number(powerOfTen(scaleOf(stored)));
}

/** Whether each stored value is, as it stands, the same value of the wanted type. */
export function isStoredAs(stored: SqlType, wanted: SqlType): boolean {
  if (stored === wanted || !isExact(stored)) return true;
  return isExact(wanted) && factorBetween(stored, wanted) === 1n;
}

/** A zone of stored values, in the terms of the wanted type. */
export function widenZone<Z extends Zone>(zone: Z, stored: SqlType, wanted: SqlType): Z {
  if (isStoredAs(stored, wanted)) return zone;
  const range = rangeOfType(wanted);
  const widen = (bound: Value | undefined) => {
    if (typeof bound !== 'bigint') return undefined;
    if (isFloat(wanted)) return Number(bound) / divisorOf(stored);
    const value = bound * factorBetween(stored, wanted);
    return range && range.min <= value && value <= range.max ? value : undefined;
  };
  return { ...zone, min: widen(zone.min), max: widen(zone.max) };
}
