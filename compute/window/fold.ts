import type { Allocator } from '../../shared/memory/allocator.ts';
import { atOnce, inSteps, type Pausing } from '../../shared/runtime/steps.ts';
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
): Pausing<Float64Array> {
  const fold = frames.starts === partitions.starts ? foldPrefixes : foldByTree;
  return fold(leaves, monoid, frames, partitions);
}

/** For frames that start with their partitions: a running total. */
function* foldPrefixes(
  leaves: Float64Array,
  { identity, combine }: Monoid,
  { starts, ends }: Spans,
  partitions: Partitions,
): Pausing<Float64Array> {
  const { rows, memory } = partitions;
  const running = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      running[row] = row === starts[row] ? leaves[row] : combine(running[row - 1], leaves[row]);
    }
  });
  const results = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      results[row] = ends[row] > starts[row] ? running[ends[row] - 1] : identity;
    }
  });
  memory.free(running);
  return results;
}

function* foldByTree(
  leaves: Float64Array,
  monoid: Monoid,
  { starts, ends }: Spans,
  partitions: Partitions,
): Pausing<Float64Array> {
  const tree = yield* SegmentTree.inSteps(leaves, monoid, partitions.memory);
  const results = partitions.doubles();
  yield* inSteps(partitions.rows, (from, to) => {
    for (let row = from; row < to; row++) results[row] = tree.fold(starts[row], ends[row]);
  });
  tree.free();
  return results;
}

/** Node `n` combines nodes `2n` and `2n + 1`, and the leaves come last. */
export class SegmentTree {
  static of(leaves: Float64Array, monoid: Monoid, memory: Allocator): SegmentTree {
    return atOnce(SegmentTree.inSteps(leaves, monoid, memory));
  }

  static *inSteps(leaves: Float64Array, monoid: Monoid, memory: Allocator): Pausing<SegmentTree> {
    const count = leaves.length;
    const nodes = memory.allocate(Float64Array, 2 * count);
    yield* inSteps(count, (from, to) => nodes.set(leaves.subarray(from, to), count + from));
    yield* inSteps(count - 1, (from, to) => {
      for (let node = count - 1 - from; node >= count - to; node--) {
        nodes[node] = monoid.combine(nodes[2 * node], nodes[2 * node + 1]);
      }
    });
    return new SegmentTree(nodes, count, monoid, memory);
  }

  private constructor(
    private readonly nodes: Float64Array,
    private readonly leaves: number,
    private readonly monoid: Monoid,
    private readonly memory: Allocator,
  ) {}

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
