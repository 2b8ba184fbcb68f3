import { assert } from '../../shared/errors/assert.ts';
import { BUCKETS, bucketsOfNode, type Routing } from '../../shared/task/routing.ts';
import type { FileGroup } from '../../shared/task/write-spec.ts';
import { positionOf, type Save } from '../distribute/physical-plan.ts';
import { bucketOwners } from './assign-splits.ts';
import type { QueryState } from './query-state.ts';
import { rangeBounds } from './range-bounds.ts';

/** What the nodes need to put a save's rows into buckets other than by hash. */
export function routingOf({ routing, columns }: Save, state: QueryState): Routing | undefined {
  switch (routing?.by) {
    case 'distkey': {
      const { type, bucketCount } = routing.distkey;
      const owners = bucketOwners(bucketCount, state.addresses);
      const buckets = bucketsOn([...owners, owners[0]], state.addresses.length);
      return { by: 'distkey', column: positionOf(columns, routing.column), type, buckets };
    }
    case 'value': {
      const distinct = [...new Set(routing.groups)];
      const spread = spreadOut(distinct.length);
      const buckets = routing.groups.map((group) => spread[distinct.indexOf(group)]);
      return { by: 'value', column: positionOf(columns, routing.column), buckets };
    }
    case 'range': {
      const { order, sampled } = routing;
      const ranges = rangeBounds(state.leaves.get(sampled)?.reports ?? [], order, state.slices);
      if (!ranges) return { by: 'nothing', buckets: [0] };
      const keys = order.map((key) => ({ ...key, column: positionOf(columns, key.column) }));
      return { by: 'range', keys, bounds: ranges.bounds, buckets: spreadOut(ranges.count) };
    }
    case 'turn': {
      const nodes = [...state.addresses.keys()];
      return { by: 'turn', buckets: bucketsOn(nodes, nodes.length) };
    }
    case 'nothing':
      return { by: 'nothing', buckets: [0] };
    case undefined:
      return undefined;
  }
}

/** For each bucket of a save, the group of the files that are written from it. */
export function groupsOf(save: Save, state: QueryState): Map<number, FileGroup> {
  const buckets = routingOf(save, state)?.buckets;
  if (!buckets) return new Map(Array.from({ length: BUCKETS }, (_, bucket) => [bucket, 0]));
  const { routing } = save;
  const groupAt = (at: number) => {
    if (routing?.by === 'distkey') return at < routing.distkey.bucketCount ? at : null;
    return routing?.by === 'value' ? routing.groups[at] : at;
  };
  return new Map(buckets.map((bucket, at) => [bucket, groupAt(at)]));
}

/** A bucket of its own for each entry, among those of the node that it names. */
function bucketsOn(owners: readonly number[], nodes: number): number[] {
  const taken = new Array<number>(nodes).fill(0);
  return owners.map((node) => {
    const [first, end] = bucketsOfNode(node, nodes);
    assert(first + taken[node] < end, 'a node has a bucket for each of its groups');
    return first + taken[node]++;
  });
}

function spreadOut(count: number): number[] {
  assert(count <= BUCKETS, 'there is a bucket for each group');
  return Array.from({ length: count }, (_, at) => Math.floor((at * BUCKETS) / count));
}
