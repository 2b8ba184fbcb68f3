import type { Distribution } from '../distribute/distribute.ts';
import type { Finished } from '../distribute/observed.ts';
import { keyOfData } from '../plan/key-of-data.ts';
import type { Ids } from '../plan/plan.ts';
import { rowsOf } from './observe.ts';
import type { ReportsOf } from './remaining-plan.ts';

export interface Replan {
  readonly next: Distribution;
  readonly finished: ReadonlyMap<number, Finished>;
  readonly changes: readonly string[];
}

interface Occasion {
  readonly from: Distribution;
  readonly streamsRun: number;
  readonly reportsOf: ReportsOf;
  readonly ids: Ids;
  /** Plain data: all else that the new plan depends on. */
  readonly settings: unknown;
}

interface Kept {
  readonly key: string;
  readonly replan: Replan | undefined;
  readonly lastId: number;
}

/** By the streams that had run. They last as long as the plan that they replace is kept. */
const kept = new WeakMap<Distribution, Map<number, Kept>>();

/** Calls `make`, unless an earlier run of this plan saved rows of the same sizes and ranges. */
export function replanOnce(occasion: Occasion, make: () => Replan | undefined): Replan | undefined {
  const { from, streamsRun, ids, settings } = occasion;
  const key = keyOfData([ids.last, settings, observed(occasion)]);
  const byStream = kept.get(from) ?? new Map<number, Kept>();
  let known = byStream.get(streamsRun);
  if (known?.key !== key) {
    known = { key, replan: make(), lastId: ids.last };
    kept.set(from, byStream.set(streamsRun, known));
  }
  ids.skipTo(known.lastId);
  return known.replan;
}

function observed({ from, reportsOf }: Occasion): unknown[] {
  return from.checkpoints.map(({ save, holds }) => {
    const reports = reportsOf(save);
    // The number of partial groups differs from run to run, and no plan goes by it.
    if (reports && holds === 'work') return rowsOf(reports) === 0;
    return reports?.map(({ rows, bytes, ranges, bucketRows }) => [rows, bytes, ranges, bucketRows]);
  });
}
