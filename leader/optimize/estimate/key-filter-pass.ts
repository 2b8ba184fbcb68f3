import { type ColumnEstimate, sharedDomain } from './column-estimate.ts';

/** A useless filter costs little, so an uncounted column is hoped to have many values. */
const HOPED_ROWS_PER_VALUE = 10;

/** The fraction of the rows of `tested` that a filter made of `keys` lets through. */
export function keyFilterPass(keys: ColumnEstimate, tested: ColumnEstimate): number {
  const values = Math.max(sharedDomain(keys, tested), tested.domain / HOPED_ROWS_PER_VALUE);
  return Math.min(1, keys.distinct / values);
}
