import type { Datum } from '../types/datum.ts';

export type Value = Exclude<Datum, null>;

/** Values in ascending order, perhaps with repeats. An array will do. */
export interface SortedValues {
  readonly length: number;
  at(index: number): Value | undefined;
  slice(start: number, end: number): SortedValues;
}

/** A Bloom filter or a dictionary. */
export interface Members {
  mayHaveAnyOf(values: SortedValues): boolean;
}

/** What is known of one column over some rows: a row group, a page. What is absent is unknown. */
export interface Zone {
  /** Bounds on the values other than NULL. They need not be values themselves. */
  readonly min?: Value;
  readonly max?: Value;
  readonly mayHaveNull: boolean;
  /** Whether some row may be other than NULL. */
  readonly mayHaveValue: boolean;
  /** Whether there may be a NaN that the bounds leave out. */
  readonly omitsNaN: boolean;
  readonly members?: Members;
}

export const UNKNOWN_ZONE: Zone = { mayHaveNull: true, mayHaveValue: true, omitsNaN: false };

/** The zone of rows that all hold `value`. */
export function zoneOfValue(value: Datum): Zone {
  if (value === null) return { mayHaveNull: true, mayHaveValue: false, omitsNaN: false };
  return { min: value, max: value, mayHaveNull: false, mayHaveValue: true, omitsNaN: false };
}
