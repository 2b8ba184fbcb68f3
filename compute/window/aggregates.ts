import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import {
  ascending,
  freeKeys,
  keysInSteps,
  type NormalKey,
} from '../../shared/runtime/sort/normalize.ts';
import { inSteps, type Pausing } from '../../shared/runtime/steps.ts';
import type { CallSpec } from '../../shared/task/window-spec.ts';
import type { SortKey, Validity, Vector } from '../../shared/vectors/vector.ts';
import { foldFrames, type Monoid } from './fold.ts';
import { listsOf } from './lists.ts';
import { type Partitions, type Spans, windowOrder } from './partitions.ts';
import { countsBefore, NO_ROW, pick, valuesAt } from './picks.ts';
import { ranked } from './ranked/in-memory.ts';
import type { RankedSpec } from './ranked/sliding-frame.ts';
import { sums } from './sums.ts';

export type AggregateSpec = Exclude<Extract<CallSpec, { distinct: boolean }>, RankedSpec>;

export function* aggregated(
  call: AggregateSpec | RankedSpec,
  frames: Spans,
  partitions: Partitions,
): Pausing<Vector> {
  if (call.value === undefined) return yield* counts(null, frames, partitions);
  const given = partitions.batch.columns[call.value];
  const distinctBy = ('distinctBy' in call ? call.distinctBy : undefined) ?? call.value;
  const value = call.distinct
    ? { ...given, validity: yield* firstOfEachValue(distinctBy, partitions) }
    : given;
  switch (call.name) {
    case 'count':
      return yield* counts(value.validity, frames, partitions);
    case 'sum':
    case 'bit_and':
    case 'bit_or':
    case 'bit_xor':
      return yield* sums(call, value, frames, partitions);
    case 'min':
    case 'max':
      return yield* extremes(value, call.name === 'max', frames, partitions);
    case 'first':
    case 'last': {
      const place = { fromEnd: call.name === 'last', ignoreNulls: true };
      return yield* valuesAt(value, place, frames, partitions);
    }
    case 'collect':
      return yield* lists(call, value, frames, partitions);
    case 'percentile_cont':
    case 'percentile_disc':
    case 'mode':
      return yield* ranked(call, value, frames, partitions);
  }
}

/** 0 for NULL, and where the partition has had the value before: DISTINCT, for frames that start with it. */
function* firstOfEachValue(column: number, partitions: Partitions): Pausing<Uint8Array> {
  const known = partitions.firstOfEachValue.get(column);
  if (known) return known;
  const { batch, rows, starts, memory } = partitions;
  const value = batch.columns[column];
  const { order } = yield* windowOrder(batch, { partitionBy: [column], orderBy: [] }, memory);
  const keys = yield* keysInSteps(batch, [ascending(column)], memory);
  const validity = memory.allocate(Uint8Array, rows);
  yield* inSteps(rows, (from, to) => {
    for (let at = from; at < to; at++) {
      const row = order[at];
      const repeats =
        at > 0 && order[at - 1] >= starts[row] && compareRows(keys, order[at - 1], keys, row) === 0;
      validity[row] = repeats ? 0 : (value.validity?.[row] ?? 1);
    }
  });
  freeKeys(keys, memory);
  memory.free(order);
  partitions.firstOfEachValue.set(column, validity);
  return validity;
}

function* counts(
  validity: Validity,
  { starts, ends }: Spans,
  partitions: Partitions,
): Pausing<Vector> {
  const before = yield* countsBefore(validity, partitions);
  const values = partitions.integers();
  yield* inSteps(partitions.rows, (from, to) => {
    for (let row = from; row < to; row++) values[row] = before[ends[row]] - before[starts[row]];
  });
  return { class: 'int32', validity: null, values };
}

function* extremes(value: Vector, descending: boolean, frames: Spans, partitions: Partitions) {
  const { rows, memory } = partitions;
  const keys = yield* keysInSteps({ rows, columns: [value] }, extremeFirst(descending), memory);
  const leaves = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) leaves[row] = row;
  });
  const picked = partitions.integers();
  const folded = yield* foldFrames(leaves, earliestBy(keys), frames, partitions);
  yield* inSteps(rows, (from, to) => picked.set(folded.subarray(from, to), from));
  freeKeys(keys, memory);
  return yield* pick(value, picked, partitions);
}

/** By this the least value, or the greatest, comes first, and NULL last. */
export function extremeFirst(descending: boolean): SortKey[] {
  return [{ ...ascending(0), descending }];
}

/** Of two row numbers, it keeps the one that sorts first. */
export function earliestBy(keys: readonly NormalKey[]): Monoid {
  const combine = (left: number, right: number) => {
    if (left === NO_ROW || right === NO_ROW) return Math.max(left, right);
    return compareRows(keys, left, keys, right) <= 0 ? left : right;
  };
  return { identity: NO_ROW, combine };
}

function* lists(
  call: AggregateSpec,
  value: Vector,
  frames: Spans,
  partitions: Partitions,
): Pausing<Vector> {
  const { rows, starts, memory } = partitions;
  const ends = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      ends[row] = !call.once || row === starts[row] ? frames.ends[row] : frames.starts[row];
    }
  });
  return yield* listsOf(call.type, value, rows, { starts: frames.starts, ends }, memory);
}
