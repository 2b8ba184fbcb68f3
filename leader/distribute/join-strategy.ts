import type { Join } from '../plan/plan.ts';
import type { DistributionContext } from './context.ts';
import { type Distkey, keysLainBy, sameFunction } from './partitioning.ts';
import { flagsProbes, type JoinDistribution, tracksMatches } from './physical-plan.ts';
import { replicated } from './replicate.ts';
import type { Side } from './side.ts';

/** Adding a row to a hash table costs about as much as sending this many bytes. */
const BUILD_ROW_BYTES = 24;

/**
 * Whether every node may have all of one side's rows, while each row of the other is on one. A side
 * whose rows are output by their flags may not be copied: each node would flag and output its copy.
 */
export function mayCopy(side: 'left' | 'right', join: Join): boolean {
  return side === 'left' ? !flagsProbes(join) : !tracksMatches(join);
}

/** Whether a hash join's build side is more than one node should have to hold at once. */
export function outgrowsNode(join: Join, build: Side, context: DistributionContext): boolean {
  const { maxBuildBytes } = context.observed;
  if (join.keys.length === 0 || maxBuildBytes === Infinity) return false;
  const bytes =
    context.finishedAs(build.plan)?.bytes ??
    build.plan.rows * context.estimator.rowBytes(join.right);
  return bytes > maxBuildBytes;
}

export interface Strategy {
  readonly distribution: JoinDistribution;
  /** The join's keys, by index, that both sides end up partitioned on. */
  readonly on: readonly number[];
  /** The function of the side that stays, which the other moves by. */
  readonly distkey?: Distkey;
  /** The side that each node reads all of. */
  readonly everywhere?: 'left' | 'right';
}

/** The cheapest way to bring matching rows together, in bytes sent and rows built. */
export function chooseStrategy(
  join: Join,
  left: Side,
  right: Side,
  context: DistributionContext,
): Strategy {
  const { nodeCount, estimator } = context;
  if (mayCopy('right', join) && replicated(right.plan)) {
    return { distribution: 'DS_DIST_ALL_NONE', on: [], everywhere: 'right' };
  }
  if (mayCopy('left', join) && replicated(left.plan)) {
    return { distribution: 'DS_DIST_ALL_NONE', on: [], everywhere: 'left' };
  }
  if (nodeCount === 1) return { distribution: 'DS_DIST_NONE', on: [] };
  const leftKeys = join.keys.map((key) => key.left);
  const rightKeys = join.keys.map((key) => key.right);
  const leftOn = keysLainBy(left.partitioning, leftKeys, rightKeys);
  const rightOn = keysLainBy(right.partitioning, rightKeys, leftKeys);
  if (leftOn && `${leftOn}` === `${rightOn}` && sameFunction(left.partitioning, right.partitioning))
    return { distribution: 'DS_DIST_NONE', on: leftOn };

  const leftBytes = left.plan.rows * estimator.rowBytes(join.left);
  const rightBytes = right.plan.rows * estimator.rowBytes(join.right);
  const options: (Strategy & { cost: number })[] = [];
  if (mayCopy('right', join) && !outgrowsNode(join, right, context)) {
    const copies = (rightBytes + right.plan.rows * BUILD_ROW_BYTES) * (nodeCount - 1);
    const cost = join.keys.length > 0 ? copies : 0;
    options.push({ distribution: 'DS_BCAST_INNER', on: [], cost });
  }
  if (leftOn) {
    const { distkey } = left.partitioning;
    options.push({ distribution: 'DS_DIST_INNER', on: leftOn, distkey, cost: rightBytes });
  }
  if (rightOn) {
    const { distkey } = right.partitioning;
    options.push({ distribution: 'DS_DIST_OUTER', on: rightOn, distkey, cost: leftBytes });
  }
  const allKeys = join.keys.length > 0 ? [...join.keys.keys()] : [0];
  options.push({ distribution: 'DS_DIST_BOTH', on: allKeys, cost: leftBytes + rightBytes });
  return options.reduce((best, option) => (option.cost < best.cost ? option : best));
}
