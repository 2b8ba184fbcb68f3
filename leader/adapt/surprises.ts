import type { Distribution } from '../distribute/distribute.ts';
import { overfullBuckets } from '../distribute/hot-buckets.ts';
import type { Finished } from '../distribute/observed.ts';
import { originOf, type Save, savesOf } from '../distribute/physical-plan.ts';
import { stepsUnder } from '../distribute/streams.ts';
import { isKeyFiltered } from './observe.ts';

/** What it takes for a query to be planned again. */
interface Thresholds {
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

/** What is known of a query between two streams. */
interface Situation {
  readonly distribution: Distribution;
  readonly nodeCount: number;
  readonly maxBuildBytes: number;
}

/** Judges complete saves against the plan that made them. */
export class Surprises {
  /** By what factor each was out, of those for which a new plan was made and proved no different. */
  private readonly harmless = new Map<Save, number>();

  constructor(private readonly thresholds: Thresholds) {}

  /** What a save shows that its plan did not reckon with, each as the end of a sentence. */
  in(finished: Finished, situation: Situation): string[] {
    const { save, rows, bytes, holds } = finished;
    if (rows === 0) return ['has no rows'];
    if (holds === 'work') return [];
    const size = `has ${rows} ${rows === 1 ? 'row' : 'rows'}`;
    const isTooLarge =
      save.purpose === 'hash' && save.part !== 'buckets' && bytes > situation.maxBuildBytes;
    const hot =
      save.part === 'buckets' ? overfullBuckets(finished, this.thresholds.minHotRows) : [];
    return [
      ...(this.isFarOut(finished, situation)
        ? [`${size}, against an estimate of ${estimateOf(save)}`]
        : []),
      ...(isTooLarge ? ['is large for the memory of a node'] : []),
      ...hot.map(
        (it) => `has ${Math.round((100 * it.rows) / rows)}% of its rows in bucket ${it.bucket}`,
      ),
    ];
  }

  /** The saves that are made from this one will be out as far, and need not raise it again. */
  dismiss({ save, rows, holds }: Finished): void {
    if (holds !== 'work' && rows > 0) this.harmless.set(save, rows / this.correctedEstimate(save));
  }

  /** A new plan has new estimates. */
  forget(): void {
    this.harmless.clear();
  }

  private isFarOut({ save, rows }: Finished, { distribution, nodeCount }: Situation): boolean {
    const { factor } = this.thresholds;
    const isOutFrom = (expected: number) => rows > expected * factor || rows * factor < expected;
    if (!isOutFrom(estimateOf(save)) || !isOutFrom(this.correctedEstimate(save))) return false;
    // Rows that a key filter has dropped change no order of joins, but may change what should move.
    return rows > estimateOf(save) || nodeCount > 1 || !isKeyFiltered(save, distribution);
  }

  private correctedEstimate(save: Save): number {
    const below = new Set(
      stepsUnder(save.input, () => false)
        .flatMap(savesOf)
        .map(originOf),
    );
    return [...below].reduce((rows, it) => rows * (this.harmless.get(it) ?? 1), estimateOf(save));
  }
}

function estimateOf({ input }: Save): number {
  return Math.max(1, Math.round(input.rows));
}
