import { compareDatums } from '../../../shared/types/compare.ts';
import type { Datum } from '../../../shared/types/datum.ts';
import type { ColumnEstimate } from './column-estimate.ts';

/** An uncounted column is not trusted to have more values than this, when one is asked for. */
const UNCOUNTED_VALUES = 200;
/** A share within this factor of the mean is taken for it. */
const MIN_SKEW = 1.5;
/** Common values come from a sample, which may have missed so many rows. */
const MIN_UNCOMMON_SHARE = 1 / 1024;

export function roundToPowerOfTwo(share: number): number {
  return 2 ** Math.round(Math.log2(share));
}

/**
 * The share of rows that hold a value. It depends on the value only in a skewed column, and then
 * coarsely, so that another literal usually gives the same plan.
 */
export function shareOfValue(column: ColumnEstimate, value: Datum): number {
  const { domain, counted, min, commonValues, nullFraction } = column;
  if (!commonValues) {
    return 1 / (counted || min !== undefined ? domain : Math.min(domain, UNCOUNTED_VALUES));
  }
  const mean = Math.max(MIN_UNCOMMON_SHARE, 1 - nullFraction) / domain;
  if (value === null) return mean;
  const uncommon = commonValues.reduce((rest, { share }) => rest - share, 1 - nullFraction);
  const share =
    commonValues.find((common) => compareDatums(common.value, value) === 0)?.share ??
    Math.max(MIN_UNCOMMON_SHARE, uncommon) / Math.max(1, domain - commonValues.length);
  if (share < mean * MIN_SKEW && share > mean / MIN_SKEW) return mean;
  if (share <= 1 / 2) return roundToPowerOfTwo(share);
  // What is left is rounded instead, since `<>` keeps just that.
  return 1 - roundToPowerOfTwo(Math.max(MIN_UNCOMMON_SHARE, 1 - share));
}
