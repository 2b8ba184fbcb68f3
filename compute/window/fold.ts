import type { Allocator } from '../../shared/memory/allocator.ts';
import type { Partitions, Spans } from './partitions.ts';

/** An associative operation. */
export interface Monoid {
  readonly identity: number;
  combine(left: number, right: number): number;
}

/** Combines the leaves in each frame. Nothing is ever taken out again, so floats do not drift. */
export function foldFrames(
  leaves: Float64Array,
  monoid: Monoid,
  frames: Spans,
  partitions: Partitions,
): Float64Array {
  const fold = frames.starts === partitions.starts ? foldPrefixes : foldByTree;
  return fold(leaves, monoid, frames, partitions);
}

/** For frames that start with their partitions: a running total. */
function foldPrefixes(
  leaves: Float64Array,
  { identity, combine }: Monoid,
  { starts, ends }: Spans,
  partitions: Partitions,
): Float64Array {
  const { rows, memory } = partitions;
  const running = partitions.doubles();
  for (let row = 0; row < rows; row++) {
    running[row] = row === starts[row] ? leaves[row] : combine(running[row - 1], leaves[row]);
  }
  const results = partitions.doubles();
  for (let row = 0; row < rows; row++) {
    results[row] = ends[row] > starts[row] ? running[ends[row] - 1] : identity;
  }
  memory.free(running);
  return results;
}

function foldByTree(
  leaves: Float64Array,
  monoid: Monoid,
  { starts, ends }: Spans,
  partitions: Partitions,
): Float64Array {
  const tree = new SegmentTree(leaves, monoid, partitions.memory);
  const results = partitions.doubles();
  for (let row = 0; row < partitions.rows; row++) results[row] = tree.fold(starts[row], ends[row]);
  tree.free();
  return results;
}

/** Node `n` combines nodes `2n` and `2n + 1`, and the leaves come last. */
export class SegmentTree {
  private readonly nodes: Float64Array;
  private readonly leaves: number;

  constructor(
    leaves: Float64Array,
    private readonly monoid: Monoid,
    private readonly memory: Allocator,
  ) {
    const nodes = memory.allocate(Float64Array, 2 * leaves.length);
    nodes.set(leaves, leaves.length);
    for (let node = leaves.length - 1; node > 0; node--) {
      nodes[node] = monoid.combine(nodes[2 * node], nodes[2 * node + 1]);
    }
    this.nodes = nodes;
    this.leaves = leaves.length;
  }

  fold(start: number, end: number): number {
    const { nodes, leaves } = this;
    const { identity, combine } = this.monoid;
    let left = identity;
    let right = identity;
    for (let low = start + leaves, high = end + leaves; low < high; low >>>= 1, high >>>= 1) {
      if (low & 1) left = combine(left, nodes[low++]);
      if (high & 1) right = combine(nodes[--high], right);
    }
    return combine(left, right);
  }

  free(): void {
    this.memory.free(this.nodes);
  }
}
