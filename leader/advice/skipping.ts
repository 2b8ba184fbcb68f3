// When sorting would let a scan skip.

import type { ScanStep } from './run.ts';

const MIN_READ_ROWS = 250_000;
/** A scan that read this much of its table skipped next to nothing. */
const MIN_READ_SHARE = 0.9;
/** The least that a search of a sorted file reads. */
const PAGE_ROWS = 2048;

/** A filter is selective if it keeps no more than this. */
export const MAX_KEPT_SHARE = 0.05;
/** One of several tests is trusted to be a cause of that if it should keep no more than this. */
export const MAX_ESTIMATED_SHARE = 1 / 8;

/** The rows that a large scan read, if it skipped next to none and then dropped most. */
export function readInVain({ counters }: ScanStep): number | undefined {
  const { RawRowsRead: read = 0, RowsReturned: kept = read, RowsDelFiltered = 0 } = counters;
  // The total leaves out plain files that were skipped by their paths.
  const { RowsTotal, FilesRead, FilesTotal } = counters;
  const share = Math.min(read / (RowsTotal - RowsDelFiltered), FilesRead / FilesTotal);
  const isInVain = share >= MIN_READ_SHARE && kept <= read * MAX_KEPT_SHARE;
  return isInVain && read >= MIN_READ_ROWS ? read : undefined;
}

/** Whether a sorted table would be at most half read, even if each run had a page of its own. */
export function wouldSkip(runs: number, share: number, rows: number): boolean {
  return runs * PAGE_ROWS + share * rows <= rows / 2;
}
