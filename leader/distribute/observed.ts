// What passes between a distribution and the next one of the same query.

import type { Column } from '../plan/expr.ts';
import type { Join, Plan } from '../plan/plan.ts';
import type { JoinDistribution, PublishedKey, Save } from './physical-plan.ts';
import type { Side } from './side.ts';

/** Once `save` is complete, `side` gives the rows of `plan` without any of the work below it. */
export interface Checkpoint {
  readonly plan: Plan;
  readonly save: Save;
  readonly side: Side;
  /** What the save holds: the plan's rows, for one reader or a share's, or else its unfinished work. */
  readonly holds: 'rows' | 'share' | 'work';
  /** For the input of a join, the columns that hold its keys. What they came from may be gone. */
  readonly keys?: readonly Column[];
}

/** A checkpoint that has been reached. A `shared` leaf stands for it in the plan. */
export interface Finished extends Checkpoint {
  readonly rows: number;
  readonly bytes: number;
  /** For each node, its rows in each bucket, if the save has buckets. */
  readonly bucketRows?: readonly (readonly number[])[];
}

export interface Observed {
  /** By the id of their leaves. */
  readonly finished: ReadonlyMap<number, Finished>;
  /** Of the key filters that earlier distributions had. */
  readonly publishedKeys: ReadonlyMap<number, PublishedKey>;
  /** A larger build side is saved partitioned, and is not broadcast. */
  readonly maxBuildBytes: number;
  /** Fewer rows in one bucket are no burden to a node. */
  readonly minHotRows: number;
}

export const NOTHING_OBSERVED: Observed = {
  finished: new Map(),
  publishedKeys: new Map(),
  maxBuildBytes: Infinity,
  minHotRows: Infinity,
};

/** A bucket with too many of a join's rows for one node. */
export interface HotBucket {
  readonly bucket: number;
  /** The side whose rows in it are spread over the nodes. Every node gets those of the other. */
  readonly spread: 'left' | 'right';
  readonly rows: number;
  /** Whether they must be dealt out for that, or lie evenly enough as they are. */
  readonly isDealt: boolean;
}

/** How one join is to run. */
export interface JoinChoice {
  readonly join: Join;
  readonly distribution: JoinDistribution;
  readonly isPartitioned: boolean;
  readonly hot: readonly HotBucket[];
}
