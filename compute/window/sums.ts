import { assert } from '../../shared/errors/assert.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { failOutOfRange, missExactness } from '../../shared/runtime/compiled/checks.ts';
import { loadInt128, storeInt128 } from '../../shared/runtime/compiled/limbs.ts';
import { convertInSteps, inSteps, type Pausing, STEP_ROWS } from '../../shared/runtime/steps.ts';
import type { CallSpec } from '../../shared/task/window-spec.ts';
import { rangeOfType } from '../../shared/types/range.ts';
import { isNarrow } from '../../shared/types/value-class.ts';
import { allocateValues } from '../../shared/vectors/allocate.ts';
import { convertVector } from '../../shared/vectors/convert.ts';
import {
  type FixedVector,
  LAYOUTS,
  type ValueArray,
  type Vector,
} from '../../shared/vectors/vector.ts';
import { foldFrames, type Monoid } from './fold.ts';
import type { Partitions, Spans } from './partitions.ts';
import { countsBefore } from './picks.ts';

/** Sums up to this size, and their differences, are exact in a double. */
export const MAX_EXACT_PREFIX = 2 ** 52;

export const ADDITION: Monoid = { identity: 0, combine: (left, right) => left + right };

/** Each works on one limb. */
export const BIT_FOLDS: Partial<Record<CallSpec['name'], Monoid>> = {
  bit_and: { identity: -1, combine: (left, right) => left & right },
  bit_or: { identity: 0, combine: (left, right) => left | right },
  bit_xor: { identity: 0, combine: (left, right) => left ^ right },
};

/** Also the folds of bits. */
export function* sums(
  call: CallSpec,
  value: Vector,
  frames: Spans,
  partitions: Partitions,
): Pausing<Vector> {
  assert(value.class !== 'text' && call.class !== 'text', 'a sum of numbers');
  const { rows, memory } = partitions;
  const before = yield* countsBefore(value.validity, partitions);
  const validity = memory.allocate(Uint8Array, rows);
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      validity[row] = before[frames.ends[row]] > before[frames.starts[row]] ? 1 : 0;
    }
  });
  return { class: call.class, validity, values: yield* totalsOf(call, value, frames, partitions) };
}

function* totalsOf(call: CallSpec, value: FixedVector, frames: Spans, partitions: Partitions) {
  if (call.class === 'int53') return yield* guessedSums(value, frames, partitions);
  if (call.class === 'int128') return yield* wideSums(call, value, frames, partitions);
  const { rows, memory } = partitions;
  const wide = yield* convertInSteps(value, rows, call.class, memory);
  assert(wide.class !== 'text', 'a sum of numbers');
  return yield* foldedParts(wide, BIT_FOLDS[call.name] ?? ADDITION, frames, partitions);
}

/** Each part of the values apart, such as an interval's days. */
function* foldedParts(value: FixedVector, monoid: Monoid, frames: Spans, partitions: Partitions) {
  const parts = LAYOUTS[value.class].stride;
  const totals = allocateValues(value.class, partitions.rows, partitions.memory);
  const leaves = partitions.doubles();
  for (let part = 0; part < parts; part++) {
    yield* inSteps(leaves.length, (from, to) => {
      for (let row = from; row < to; row++) {
        leaves[row] =
          value.validity?.[row] === 0 ? monoid.identity : value.values[row * parts + part];
      }
    });
    const folded = yield* foldFrames(leaves, monoid, frames, partitions);
    yield* inSteps(leaves.length, (from, to) => {
      for (let row = from; row < to; row++) totals[row * parts + part] = folded[row];
    });
    partitions.memory.free(folded);
  }
  return totals;
}

/** Each is the difference of two running totals. */
function* guessedSums({ values, validity }: FixedVector, frames: Spans, partitions: Partitions) {
  const { rows, starts } = partitions;
  const running = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      let total = row === starts[row] ? 0 : running[row - 1];
      if (validity?.[row] !== 0) total += values[row];
      if (Math.abs(total) > MAX_EXACT_PREFIX) missExactness();
      running[row] = total;
    }
  });
  const totalBefore = (end: number, row: number) => (end > starts[row] ? running[end - 1] : 0);
  const totals = partitions.doubles();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      totals[row] = totalBefore(frames.ends[row], row) - totalBefore(frames.starts[row], row);
    }
  });
  return totals;
}

/** One total slides from each frame to the next. */
function* wideSums(
  { type }: CallSpec,
  value: FixedVector,
  { starts, ends }: Spans,
  { rows, memory }: Partitions,
): Pausing<ValueArray> {
  const allowed = rangeOfType(type);
  assert(allowed, 'an exact sum');
  const wide = isNarrow(value.class) ? value : yield* convertInSteps(value, rows, 'int128', memory);
  assert(wide.class !== 'text', 'a sum of numbers');
  const addendAt = addends(wide, rows, memory);
  const totals = memory.allocate(Int32Array, rows * 4);
  let [start, end, total, row] = [0, 0, 0n, 0];
  // One frame may be the whole partition, so a step is so many moves, not so many rows.
  const advance = () => {
    for (let moves = 0; moves < STEP_ROWS && row < rows; moves++) {
      if (starts[row] >= end) [start, end, total] = [starts[row], starts[row], 0n];
      if (end < ends[row]) total += addendAt(end++);
      else if (start > starts[row]) total += addendAt(--start);
      else if (start < starts[row]) total -= addendAt(start++);
      else if (end > ends[row]) total -= addendAt(--end);
      else if (total < allowed.min || total > allowed.max) failOutOfRange(type);
      else storeInt128(totals, row++, total);
    }
  };
  for (advance(); row < rows; advance()) yield;
  return totals;
}

export function addends(
  value: FixedVector,
  rows: number,
  memory: Allocator,
): (row: number) => bigint {
  const { validity, values } = value;
  if (isNarrow(value.class)) return (row) => (validity?.[row] === 0 ? 0n : BigInt(values[row]));
  const wide = convertVector(value, rows, 'int128', memory);
  assert(wide.class === 'int128' && wide.values instanceof Int32Array, 'four limbs');
  const limbs = wide.values;
  return (row) => (validity?.[row] === 0 ? 0n : loadInt128(limbs, row));
}
