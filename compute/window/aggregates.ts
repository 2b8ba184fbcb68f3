import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import { freeKeys } from '../../shared/runtime/sort/normalize.ts';
import type { CallSpec } from '../../shared/task/window-spec.ts';
import { END, OPEN } from '../../shared/types/nested-tags.ts';
import { NestedWriter } from '../../shared/types/nested-writer.ts';
import type { Validity, Vector } from '../../shared/vectors/vector.ts';
import { writeItem } from '../../shared/vectors/write-item.ts';
import { foldFrames } from './fold.ts';
import { ascending, keysOf, type Partitions, type Spans, windowOrder } from './partitions.ts';
import { countsBefore, NO_ROW, pick, valuesAt } from './picks.ts';
import { sums } from './sums.ts';

type AggregateSpec = Extract<CallSpec, { distinct: boolean }>;

/** Offsets are 32-bit, and one block of the pool is smaller still. */
const MAX_LIST_BYTES = 2 ** 30;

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
  const keys = keysOf({ rows, columns: [value] }, [{ ...ascending(0), descending }], memory);
  const leaves = partitions.doubles();
  for (let row = 0; row < rows; row++) leaves[row] = row;
  const combine = (left: number, right: number) => {
    if (left === NO_ROW || right === NO_ROW) return Math.max(left, right);
    return compareRows(keys, left, keys, right) <= 0 ? left : right;
  };
  const picked = partitions.integers();
  picked.set(foldFrames(leaves, { identity: NO_ROW, combine }, frames, partitions));
  freeKeys(keys, memory);
  return pick(value, picked, partitions);
}

/** The values are encoded once, end to end, and each list is a copy of a stretch of that. */
function lists(call: AggregateSpec, value: Vector, frames: Spans, partitions: Partitions): Vector {
  const { rows, memory } = partitions;
  assert(call.type.kind === 'list', 'collect gives a list');
  const items = new NestedWriter();
  const itemStarts = partitions.integers(1);
  for (let row = 0; row <= rows; row++) {
    itemStarts[row] = items.length;
    if (row < rows && value.validity?.[row] !== 0) writeItem(items, value, row, call.type.element);
  }
  const validity = memory.allocate(Uint8Array, rows);
  const offsets = partitions.integers(1);
  offsets[0] = 0;
  for (let row = 0; row < rows; row++) {
    const isWanted = !call.once || row === partitions.starts[row];
    const size = isWanted ? itemStarts[frames.ends[row]] - itemStarts[frames.starts[row]] : 0;
    if (offsets[row] + size + 2 > MAX_LIST_BYTES) throw framesTooLarge();
    validity[row] = size > 0 ? 1 : 0;
    offsets[row + 1] = offsets[row] + (size > 0 ? size + 2 : 0);
  }
  const bytes = memory.allocate(Uint8Array, offsets[rows]);
  for (let row = 0; row < rows; row++) {
    if (validity[row] === 0) continue;
    const stretch = items.bytes.subarray(
      itemStarts[frames.starts[row]],
      itemStarts[frames.ends[row]],
    );
    bytes[offsets[row]] = OPEN;
    bytes.set(stretch, offsets[row] + 1);
    bytes[offsets[row + 1] - 1] = END;
  }
  return { class: 'text', validity, bytes, offsets, codes: null };
}

function framesTooLarge(): ShoalError {
  const message = 'the frames of an aggregate that collects its values hold more than 1 GiB in all';
  return new ShoalError('programLimitExceeded', message, {
    hint: 'Use smaller frames, or one frame for the whole partition.',
  });
}
