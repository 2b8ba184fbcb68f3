import type { Datum } from '../types/datum.ts';

export type Value = Exclude<Datum, null>;

/** What is known of one column over some rows: a file, a row group. What is absent is unknown. */
export interface Zone {
  /** Bounds on the values other than NULL. They need not be values themselves. */
  readonly min?: Value;
  readonly max?: Value;
  readonly mayHaveNull: boolean;
  /** Whether some row may be other than NULL. */
  readonly mayHaveValue: boolean;
  /** Whether there may be a NaN that the bounds leave out. */
  readonly omitsNaN: boolean;
}

export const UNKNOWN_ZONE: Zone = { mayHaveNull: true, mayHaveValue: true, omitsNaN: false };

/** The zone of rows that all hold `value`. */
export function zoneOfValue(value: Datum): Zone {
  if (value === null) return { mayHaveNull: true, mayHaveValue: false, omitsNaN: false };
  return { min: value, max: value, mayHaveNull: false, mayHaveValue: true, omitsNaN: false };
}
