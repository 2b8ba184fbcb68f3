import type { Allocator } from '../../../shared/memory/allocator.ts';
import type { SegmentTree } from '../fold.ts';
import type { Frames } from './frames.ts';
import { type Block, forRows, intervalOf, type PagedPartition } from './partition.ts';

/** Combines a half-open run of a page's rows, or of a partition's pages. */
export type RangeFold = Pick<SegmentTree, 'fold'>;

export interface PagedFold {
  readonly identity: number;
  readonly ofPage: (page: number, memory: Allocator) => RangeFold;
  readonly overPages: RangeFold;
}

/**
 * Each frame in three parts: its rows in its first page, the whole pages that follow, and its rows in
 * its last. Only the first and last pages are read, so a frame of any size costs the same.
 */
export function foldInParts(
  { identity, ofPage, overPages }: PagedFold,
  { starts, ends }: Frames,
  partition: PagedPartition,
  block: Block,
): readonly [heads: Float64Array, middles: Float64Array, tails: Float64Array] {
  const [heads, middles, tails] = [0, 1, 2].map(() => forRows(block, () => identity));
  const pageStarts = partition.starts;
  partition.byPage(starts, (page, rows, memory) => {
    const within = remembering(ofPage(page, memory));
    const [first, end] = [pageStarts[page], pageStarts[page + 1]];
    for (const row of rows)
      heads[row] = within(starts[row] - first, Math.min(ends[row], end) - first);
  });
  const between = remembering(overPages);
  partition.byPage(ends, (page, rows, memory) => {
    const within = remembering(ofPage(page, memory));
    const first = pageStarts[page];
    for (const row of rows) if (starts[row] < first) tails[row] = within(0, ends[row] - first);
  });
  for (let row = 0; row < block.rows; row++) {
    middles[row] = between(
      intervalOf(pageStarts, starts[row]) + 1,
      intervalOf(pageStarts, ends[row]),
    );
  }
  return [heads, middles, tails];
}

/** Neighbouring frames often share a part. */
function remembering(range: RangeFold): RangeFold['fold'] {
  let [lastStart, lastEnd, result] = [-1, -1, 0];
  return (start, end) => {
    if (start !== lastStart || end !== lastEnd) result = range.fold(start, end);
    lastStart = start;
    lastEnd = end;
    return result;
  };
}
