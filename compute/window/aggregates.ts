import type { Allocator } from '../../shared/memory/allocator.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import {
  ascending,
  freeKeys,
  keysOf,
  type NormalKey,
} from '../../shared/runtime/sort/normalize.ts';
import type { CallSpec } from '../../shared/task/window-spec.ts';
import type { Validity, Vector } from '../../shared/vectors/vector.ts';
import { foldFrames, type Monoid } from './fold.ts';
import { listsOf } from './lists.ts';
import { type Partitions, type Spans, windowOrder } from './partitions.ts';
import { countsBefore, NO_ROW, pick, valuesAt } from './picks.ts';
import { sums } from './sums.ts';

export type AggregateSpec = Extract<CallSpec, { distinct: boolean }>;

export function aggregated(call: AggregateSpec, frames: Spans, partitions: Partitions): Vector {
  if (call.value === undefined) return counts(null, frames, partitions);
  const given = partitions.batch.columns[call.value];
  const value = call.distinct ? withoutRepeats(call.value, partitions) : given;
  switch (call.name) {
    case 'count':
      return counts(value.validity, frames, partitions);
    case 'sum':
      return sums(call, value, frames, partitions);
    case 'min':
    case 'max':
      return extremes(value, call.name === 'max', frames, partitions);
    case 'first':
      return valuesAt(value, { fromEnd: false, ignoreNulls: true }, frames, partitions);
    case 'collect':
      return lists(call, value, frames, partitions);
  }
}

/** NULL where the partition has had the value before: DISTINCT, for frames that start with it. */
function withoutRepeats(column: number, partitions: Partitions): Vector {
  const { batch, rows, starts, memory } = partitions;
  const value = batch.columns[column];
  const { order } = windowOrder(batch, { partitionBy: [column], orderBy: [] }, memory);
  const keys = keysOf(batch, [ascending(column)], memory);
  const validity = memory.allocate(Uint8Array, rows);
  for (let at = 0; at < rows; at++) {
    const row = order[at];
    const repeats =
      at > 0 && order[at - 1] >= starts[row] && compareRows(keys, order[at - 1], keys, row) === 0;
    validity[row] = repeats ? 0 : (value.validity?.[row] ?? 1);
  }
  freeKeys(keys, memory);
  memory.free(order);
  return { ...value, validity };
}

function counts(validity: Validity, { starts, ends }: Spans, partitions: Partitions): Vector {
  const before = countsBefore(validity, partitions);
  const values = partitions.integers();
  for (let row = 0; row < partitions.rows; row++)
    values[row] = before[ends[row]] - before[starts[row]];
  return { class: 'int32', validity: null, values };
}

function extremes(value: Vector, descending: boolean, frames: Spans, partitions: Partitions) {
  const { rows, memory } = partitions;
  const keys = extremeKeys(value, rows, descending, memory);
  const leaves = partitions.doubles();
  for (let row = 0; row < rows; row++) leaves[row] = row;
  const picked = partitions.integers();
  picked.set(foldFrames(leaves, earliestBy(keys), frames, partitions));
  freeKeys(keys, memory);
  return pick(value, picked, partitions);
}

/** Keys by which the least value, or the greatest, comes first, and NULL last. */
export function extremeKeys(value: Vector, rows: number, descending: boolean, memory: Allocator) {
  return keysOf({ rows, columns: [value] }, [{ ...ascending(0), descending }], memory);
}

/** Of two row numbers, it keeps the one that sorts first. */
export function earliestBy(keys: readonly NormalKey[]): Monoid {
  const combine = (left: number, right: number) => {
    if (left === NO_ROW || right === NO_ROW) return Math.max(left, right);
    return compareRows(keys, left, keys, right) <= 0 ? left : right;
  };
  return { identity: NO_ROW, combine };
}

function lists(call: AggregateSpec, value: Vector, frames: Spans, partitions: Partitions): Vector {
  const { rows, starts, memory } = partitions;
  const ends = partitions.integers();
  for (let row = 0; row < rows; row++) {
    ends[row] = !call.once || row === starts[row] ? frames.ends[row] : frames.starts[row];
  }
  return listsOf(call.type, value, rows, { starts: frames.starts, ends }, memory);
}
