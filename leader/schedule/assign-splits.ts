import { encodeText } from '../../shared/runtime/scalar/utf8.ts';
import type { Split } from '../../shared/task/scan-spec.ts';
import { combineHashes, hashInt32, hashText } from '../../shared/vectors/hash.ts';
import type { ScanNode } from '../distribute/physical-plan.ts';

function hashOf(name: string): number {
  const bytes = encodeText(name);
  return hashText(bytes, 0, bytes.length);
}

/**
 * Rendezvous hashing with a cap on load: a split goes to the node that ranks it highest among those
 * below a fair share. Work is even, and a split mostly returns to the node that has it cached.
 */
function assignSplits(splits: readonly Split[], nodes: readonly string[]): (readonly Split[])[] {
  if (nodes.length === 1) return [splits];
  const weightOf = (split: Split) => Math.max(split.weight, 1);
  const fairShare = splits.reduce((sum, split) => sum + weightOf(split), 0) / nodes.length;
  const shares = nodes.map((node) => ({ seed: hashOf(node), load: 0, splits: [] as Split[] }));
  for (const split of splits) {
    const hash = hashOf(split.id);
    const rank = ({ seed, load }: (typeof shares)[number]) =>
      load < fairShare ? hashInt32(combineHashes(seed, hash)) : Number.NEGATIVE_INFINITY;
    const chosen = shares.reduce((best, share) => (rank(share) > rank(best) ? share : best));
    chosen.load += weightOf(split);
    chosen.splits.push(split);
  }
  return shares.map((share) => share.splits);
}

/** For each bucket of the warehouse, the place of its node. It depends on the nodes alone. */
export function bucketOwners(bucketCount: number, nodes: readonly string[]): number[] {
  const buckets = Array.from({ length: bucketCount }, (_, at) => ({ id: `${at}`, weight: 1 }));
  const shares = assignSplits(buckets, nodes);
  return buckets.map((bucket) => shares.findIndex((share) => share.includes(bucket)));
}

/** The splits of a scan that each node reads. */
export function dealSplits(
  { source: { distribution }, everywhere }: ScanNode,
  splits: readonly Split[],
  nodes: readonly string[],
): (readonly Split[])[] {
  // The copies meet different rows, so their morsels need different names.
  if (everywhere)
    return nodes.map((_, at) => splits.map((it) => ({ ...it, id: `${it.id}@${at}` })));
  if (distribution?.style !== 'key') return assignSplits(splits, nodes);
  const owners = bucketOwners(distribution.bucketCount, nodes);
  return nodes.map((_, at) => splits.filter(({ bucket = 0 }) => owners[bucket] === at));
}
