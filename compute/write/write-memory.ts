import type { Counters } from '../../shared/task/stream-report.ts';
import type { SinkContext } from '../slice/sink.ts';
import type { Workspace } from '../sort/workspace.ts';

const MIN_ROW_GROUP_BYTES = 1 << 20;
const MAX_ROW_GROUP_BYTES = 64 << 20;
/** A row group is staged in arrays that double, then encoded and posted outside the pool. */
const SHARE_OF_LIMIT = 1 / 32;

/** It follows the query's limit, not what is free, so that a busy node writes the same files. */
export function rowGroupBytes({ budget, slices }: SinkContext): number {
  const share = (budget.limitBytes * SHARE_OF_LIMIT) / slices;
  return Math.min(Math.max(share, MIN_ROW_GROUP_BYTES), MAX_ROW_GROUP_BYTES);
}

export function sortSpace(context: SinkContext, counters: Counters): Workspace {
  const { scratch: memory, scratchSpill: spill, budget, slices } = context;
  return { memory, spill, budget, slices, counters };
}
