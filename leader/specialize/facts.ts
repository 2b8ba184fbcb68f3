import { clampRange, type Range, rangeOfType, unionRange } from '../../shared/types/range.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import {
  CLASS_RANGES,
  classOf,
  type Shape,
  type ValueClass,
  widerClass,
} from '../../shared/types/value-class.ts';
import type { ColumnStatistics } from '../plan/table-source.ts';

/** What is known of a column's values. Every exact column has a range, which its class holds. */
export interface Facts extends Shape {
  readonly range?: Range;
  /** That of the values which a stream has saved. It differs between runs, so no code rests on it. */
  readonly seen?: Range;
}

/** Of a place or a count in a list or a window's partition, which one array holds. */
export const PLACE_FACTS: Facts = {
  class: 'int32',
  nullable: false,
  range: { ...CLASS_RANGES.int32, min: 0n },
};

export function shapeOf({ class: valueClass, nullable }: Shape): Shape {
  return { class: valueClass, nullable };
}

/** Facts that hold for any value of the type. */
export function factsOfType(type: SqlType): Facts {
  return { class: classOf(type), nullable: true, range: rangeOfType(type) };
}

/** Facts that hold for any value of the type that the class can hold. */
export function factsOfClass(type: SqlType, valueClass: ValueClass): Facts {
  const range = rangeOfType(type);
  const held = Object.entries(CLASS_RANGES).find(([name]) => name === valueClass)?.[1];
  return { class: valueClass, nullable: true, range: range && held && clampRange(held, range) };
}

/** A guess, which the scan checks. */
export function factsOfStatistics(type: SqlType, statistics: ColumnStatistics): Facts {
  const { min, max, nullCount, likelyRange } = statistics;
  const whole = rangeOfType(type);
  const known = typeof min === 'bigint' && typeof max === 'bigint' && min <= max;
  const range = whole && known ? clampRange({ min, max }, whole) : (likelyRange ?? whole);
  return { class: classOf(type, range), nullable: nullCount !== 0, range };
}

/** Facts that hold for the values of all of these. */
export function unionFacts(all: readonly Facts[]): Facts {
  return all.reduce((a, b) => ({
    class: widerClass(a.class, b.class),
    nullable: a.nullable || b.nullable,
    range: a.range && b.range && unionRange(a.range, b.range),
  }));
}
