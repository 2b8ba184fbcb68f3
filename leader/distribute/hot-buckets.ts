import { BUCKETS } from '../../shared/task/routing.ts';
import { isVolatile } from '../functions/properties.ts';
import { opposite, SIDES, type Side as SideName } from '../optimize/equalities.ts';
import { MIRRORS } from '../optimize/join-kinds.ts';
import type { Join } from '../plan/plan.ts';
import type { DistributionContext } from './context.ts';
import { bucketingOf, isBucketedBy, type JoinInput } from './join-inputs.ts';
import { mayCopy, type Strategy } from './join-strategy.ts';
import type { Finished, HotBucket } from './observed.ts';

/** A hot bucket has this many times an even bucket's rows, and this part of an even node's. */
const TIMES_EVEN_BUCKET = 4;
const PART_OF_EVEN_NODE = 1 / 3;
/** Each costs two more segments. */
const MAX_HOT_BUCKETS = 8;
/** Rows stay where they are if no node has more than this many times its share of them. */
const MAX_UNEVENNESS = 1.25;

/** Which copied rows have a match is then found by a join of its own. */
function mayMatchTwice({ type, conditions }: Join): boolean {
  return type in MIRRORS && !conditions.some(isVolatile);
}

const sum = (counts: readonly number[]) => counts.reduce((a, b) => a + b, 0);

/** The buckets of a save that would overload the nodes that own them, fullest first. */
export function overfullBuckets(
  { save, rows, bucketRows }: Pick<Finished, 'save' | 'rows' | 'bucketRows'>,
  minRows: number,
): { bucket: number; rows: number }[] {
  if (!bucketRows || bucketRows.length === 1) return [];
  const evenBucket = rows / (bucketingOf(save)?.distkey?.bucketCount ?? BUCKETS);
  const evenNode = rows / bucketRows.length;
  const least = Math.max(minRows, evenBucket * TIMES_EVEN_BUCKET, evenNode * PART_OF_EVEN_NODE);
  return bucketRows[0]
    .map((_, bucket) => ({ bucket, rows: sum(bucketRows.map((ofNode) => ofNode[bucket])) }))
    .filter((each) => each.rows >= least)
    .sort((a, b) => b.rows - a.rows);
}

/**
 * The buckets of a join that should not go to one node, in order. Of each, the side with more rows
 * is spread and the other is copied.
 */
export function hotBuckets(
  join: Join,
  inputs: Readonly<Record<SideName, JoinInput>>,
  { distribution, on, distkey }: Strategy,
  context: DistributionContext,
): HotBucket[] {
  if (join.keys.length === 0 || on.length === 0 || distribution === 'DS_DIST_NONE') return [];
  const counted = (name: SideName) => {
    const { side, keys } = inputs[name];
    const finished = context.finishedAs(side.plan);
    const by = on.map((at) => keys[at]).map((key) => (key.kind === 'column' ? key.id : undefined));
    return finished && isBucketedBy(finished.save, { by, distkey }) ? finished : undefined;
  };
  const saved = { left: counted('left'), right: counted('right') };
  const byNode = (name: SideName, bucket: number) =>
    saved[name]?.bucketRows?.map((ofNode) => ofNode[bucket]);
  const rowsIn = (name: SideName, bucket: number) =>
    sum(byNode(name, bucket) ?? [inputs[name].side.plan.rows / (distkey?.bucketCount ?? BUCKETS)]);

  const overfull = SIDES.flatMap((name) => saved[name] ?? [])
    .flatMap((finished) => overfullBuckets(finished, context.observed.minHotRows))
    .sort((a, b) => b.rows - a.rows);
  return [...new Set(overfull.map(({ bucket }) => bucket))]
    .flatMap((bucket): HotBucket[] => {
      const spread = rowsIn('left', bucket) >= rowsIn('right', bucket) ? 'left' : 'right';
      if (!mayCopy(opposite(spread), join) && !mayMatchTwice(join)) return [];
      const lying = byNode(spread, bucket);
      const isDealt = !lying || Math.max(...lying) > (sum(lying) / lying.length) * MAX_UNEVENNESS;
      return [{ bucket, spread, rows: rowsIn(spread, bucket), isDealt }];
    })
    .slice(0, MAX_HOT_BUCKETS)
    .sort((a, b) => a.bucket - b.bucket);
}
