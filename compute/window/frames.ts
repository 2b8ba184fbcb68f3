import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import { freeKeys, keysInSteps, type NormalKey } from '../../shared/runtime/sort/normalize.ts';
import { convertInSteps, inSteps, type Pausing } from '../../shared/runtime/steps.ts';
import type { Frame, FrameBound } from '../../shared/task/window-spec.ts';
import { widerClass } from '../../shared/types/value-class.ts';
import type { Vector } from '../../shared/vectors/vector.ts';
import type { Partitions, Spans } from './partitions.ts';

/** 0 for the start of a frame; 1 for its end, which lies after its last row. */
export type Side = 0 | 1;

/** The rows in each row's frame. No frame leaves its partition, or ends before it starts. */
export function* framesOf({ start, end }: Frame, partitions: Partitions): Pausing<Spans> {
  const starts = yield* boundsOf(start, 0, partitions);
  const ends = yield* boundsOf(end, 1, partitions);
  if (start.by !== 'unbounded' && end.by !== 'unbounded') {
    yield* inSteps(partitions.rows, (from, to) => {
      for (let row = from; row < to; row++) ends[row] = Math.max(ends[row], starts[row]);
    });
  }
  return { starts, ends };
}

function* boundsOf(bound: FrameBound, side: Side, partitions: Partitions): Pausing<Int32Array> {
  const { rows, starts, ends } = partitions;
  if (bound.by === 'unbounded') return side === 0 ? starts : ends;
  if (bound.by === 'value') return yield* boundsByValue(bound, side, partitions);
  const bounds = partitions.integers();
  const peers = bound.by === 'groups' ? yield* partitions.peers() : undefined;
  const step = bound.offset + side;
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const at = peers
        ? peers.starts[clamp(peers.ofRow[row] + step, 0, peers.starts.length - 1)]
        : row + step;
      bounds[row] = clamp(at, starts[row], ends[row]);
    }
  });
  return bounds;
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}

/** By binary search, since edges need not rise with their keys: months differ in length. */
function* boundsByValue(
  bound: FrameBound & { by: 'value' },
  side: Side,
  partitions: Partitions,
): Pausing<Int32Array> {
  const { batch, rows, memory, order } = partitions;
  const [key, edge] = [batch.columns[bound.key], batch.columns[bound.edge]];
  const common = widerClass(key.class, edge.class);
  function* keysOf(vector: Vector) {
    const columns = [yield* convertInSteps(vector, rows, common, memory)];
    return yield* keysInSteps({ rows, columns }, [{ ...order.orderBy[0], column: 0 }], memory);
  }
  const [keys, edges] = [yield* keysOf(key), yield* keysOf(edge)];
  const bounds = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const sought = key.validity?.[row] === 0 ? keys : edges;
      bounds[row] = searchEdge(
        keys,
        partitions.starts[row],
        partitions.ends[row],
        sought,
        row,
        side,
      );
    }
  });
  freeKeys([...keys, ...edges], memory);
  return bounds;
}

/** The first of `keys` from `low` to `high` that reaches a row of `sought`, or for an end passes it. */
export function searchEdge(
  keys: readonly NormalKey[],
  low: number,
  high: number,
  sought: readonly NormalKey[],
  row: number,
  side: Side,
): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    const comparison = compareRows(keys, middle, sought, row);
    if (comparison < 0 || (comparison === 0 && side === 1)) low = middle + 1;
    else high = middle;
  }
  return low;
}
