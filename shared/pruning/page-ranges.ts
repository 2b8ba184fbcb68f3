import type { RowRanges } from '../formats/parquet/row-ranges.ts';
import { mayPass, type Predicate } from './predicate.ts';
import { allRows, intersect, RangeBuilder, unite } from './range-sets.ts';
import type { Zone } from './zone.ts';

/** A zone for each page of a column. Other columns break their pages at other rows. */
export interface PageZones {
  /** The first row of each page, and the row after the last. */
  readonly starts: readonly number[];
  readonly zones: readonly Zone[];
}

/** The rows of a row group that may satisfy the predicate. */
export function rangesThatMayMatch(
  predicate: Predicate,
  rows: number,
  pagesOf: (column: number) => PageZones | undefined,
): RowRanges {
  if (predicate.kind === 'opaque') return allRows(rows);
  if ('args' in predicate) {
    const parts = predicate.args.map((arg) => rangesThatMayMatch(arg, rows, pagesOf));
    if (predicate.kind === 'or') return parts.reduce(unite, allRows(0));
    return parts.reduce(intersect, allRows(rows));
  }
  const pages = pagesOf(predicate.term.column);
  if (!pages) return allRows(rows);
  const ranges = new RangeBuilder();
  for (const [page, zone] of pages.zones.entries()) {
    if (mayPass(predicate, zone)) ranges.add(pages.starts[page], pages.starts[page + 1]);
  }
  return ranges.finish();
}
