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

/** A segment tree, in which node `n` combines nodes `2n` and `2n + 1`, and the leaves come last. */
function foldByTree(
  leaves: Float64Array,
  { identity, combine }: Monoid,
  { starts, ends }: Spans,
  partitions: Partitions,
): Float64Array {
  const { rows, memory } = partitions;
  const tree = partitions.doubles(rows);
  tree.set(leaves, rows);
  for (let node = rows - 1; node > 0; node--)
    tree[node] = combine(tree[2 * node], tree[2 * node + 1]);
  const results = partitions.doubles();
  for (let row = 0; row < rows; row++) {
    let left = identity;
    let right = identity;
    for (
      let low = starts[row] + rows, high = ends[row] + rows;
      low < high;
      low >>>= 1, high >>>= 1
    ) {
      if (low & 1) left = combine(left, tree[low++]);
      if (high & 1) right = combine(tree[--high], right);
    }
    results[row] = combine(left, right);
  }
  memory.free(tree);
  return results;
}
