import type { Predicate } from '../pruning/predicate.ts';
import type { TopKey } from '../pruning/top-bound.ts';

/** The filter that is a segment's first step, for its scan. Columns go by their places there. */
export interface FilterHint {
  readonly predicate: Predicate;
  /** Those that it reads. Absent if it is volatile, and so may not be run ahead on them. */
  readonly columns: readonly number[] | undefined;
  /** The estimated share of the table's rows that pass it, leaving join keys aside. */
  readonly passRate: number;
  readonly tableRows: number;
}

/** Which rows a segment would drop anyway. A reader may skip them, and keeps the others in order. */
export interface SkipHints {
  readonly filter?: FilterHint;
  readonly top?: TopKey;
}
