import type { Distribution } from '../distribute/distribute.ts';
import { overfullBuckets } from '../distribute/hot-buckets.ts';
import type { Finished } from '../distribute/observed.ts';
import { isKeyFiltered } from './observe.ts';

/** What it takes for a query to be planned again. */
export interface Thresholds {
  /** An estimate is far out beyond this factor. */
  readonly factor: number;
  /** If no step that is left has this many rows, the query ends before a better plan could pay. */
  readonly minWorkRows: number;
  readonly minHotRows: number;
  /** The part of a query's memory on a node that one build side may take, and that after a spill. */
  readonly buildShare: number;
  readonly buildShareAfterSpill: number;
}

export const THRESHOLDS: Thresholds = {
  factor: 8,
  minWorkRows: 100_000,
  minHotRows: 10_000,
  buildShare: 1 / 4,
  buildShareAfterSpill: 1 / 32,
};

/** For tests, whose small tables would otherwise never adapt. */
export const EAGER_THRESHOLDS: Thresholds = {
  ...THRESHOLDS,
  factor: 1,
  minWorkRows: 0,
  minHotRows: 1,
  buildShareAfterSpill: 0,
};

interface Setting {
  readonly distribution: Distribution;
  readonly nodeCount: number;
  readonly thresholds: Thresholds;
  readonly maxBuildBytes: number;
}

/** What a complete save shows that its plan did not reckon with, each as the end of a sentence. */
export function surprisesIn(finished: Finished, setting: Setting): string[] {
  const { save, rows, bytes, holds } = finished;
  if (rows === 0) return ['has no rows'];
  if (holds === 'work') return [];
  const { distribution, nodeCount, thresholds, maxBuildBytes } = setting;
  const expected = Math.max(1, Math.round(save.input.rows));
  // Rows that a key filter has dropped change no order of joins, but may change what should move.
  const isFarOut =
    rows > expected * thresholds.factor ||
    (rows * thresholds.factor < expected && (nodeCount > 1 || !isKeyFiltered(save, distribution)));
  const isTooLarge = save.purpose === 'hash' && save.part !== 'buckets' && bytes > maxBuildBytes;
  const hot = save.part === 'buckets' ? overfullBuckets(finished, thresholds.minHotRows) : [];
  return [
    ...(isFarOut
      ? [`has ${rows} ${rows === 1 ? 'row' : 'rows'}, against an estimate of ${expected}`]
      : []),
    ...(isTooLarge ? ['is large for the memory of a node'] : []),
    ...hot.map(
      (it) => `has ${Math.round((100 * it.rows) / rows)}% of its rows in bucket ${it.bucket}`,
    ),
  ];
}
