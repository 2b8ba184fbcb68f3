import { assert, defined } from '../../../shared/errors/assert.ts';
import type { Allocator } from '../../../shared/memory/allocator.ts';
import { failOutOfRange } from '../../../shared/runtime/compiled/checks.ts';
import { storeInt128 } from '../../../shared/runtime/compiled/limbs.ts';
import type { CallSpec } from '../../../shared/task/window-spec.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import { allocateValues } from '../../../shared/vectors/allocate.ts';
import { convertVector } from '../../../shared/vectors/convert.ts';
import {
  type FixedClass,
  type FixedVector,
  LAYOUTS,
  type ValueArray,
} from '../../../shared/vectors/vector.ts';
import { type Monoid, SegmentTree } from '../fold.ts';
import { ADDITION, addends, BIT_FOLDS } from '../sums.ts';
import { foldInParts, type PagedFold } from './fold.ts';
import type { Frames } from './frames.ts';
import type { Block, Evaluator, PagedColumn, PagedPartition, Pass } from './partition.ts';
import { RunningTotal } from './running-total.ts';

type Totals = (frames: Frames, block: Block) => ValueArray;
type Numbers = (page: number, memory: Allocator) => FixedVector;

/** Also the folds of bits. */
export function* sums(
  call: CallSpec,
  column: PagedColumn,
  framesOf: Evaluator<Frames>,
  partition: PagedPartition,
): Pass<Evaluator> {
  const { class: valueClass } = call;
  assert(valueClass !== 'text', 'a sum of numbers');
  const bits = BIT_FOLDS[call.name];
  const numbers: Numbers = (page, memory) => {
    const read = column(page, memory);
    const vector = bits ? convertVector(read, partition.rowsOf(page), valueClass, memory) : read;
    assert(vector.class !== 'text', 'a sum of numbers');
    return vector;
  };
  const counted = yield* RunningTotal.ofValues(partition, column);
  let totalsOf: Totals;
  if (valueClass === 'int53') totalsOf = yield* guessedSums(numbers, partition);
  else if (valueClass === 'int128') totalsOf = yield* wideSums(call, numbers, partition);
  else totalsOf = yield* foldedParts(valueClass, bits ?? ADDITION, numbers, partition);
  return (block) => {
    const frames = framesOf(block);
    const counts = inFrames(counted, frames, block);
    const validity = block.memory.allocate(Uint8Array, block.rows);
    for (let row = 0; row < block.rows; row++) validity[row] = counts[row] > 0 ? 1 : 0;
    return { class: valueClass, validity, values: totalsOf(frames, block) };
  };
}

/** What a total grows by in each frame. */
export function inFrames(total: RunningTotal, frames: Frames, { rows, memory }: Block) {
  const before = total.before(frames.starts, memory);
  const results = total.before(frames.ends, memory);
  for (let row = 0; row < rows; row++) results[row] -= before[row];
  return results;
}

/** One of the parts of each value, such as an interval's days, with `ifNull` for NULL. */
function partOf(vector: FixedVector, part: number, memory: Allocator, ifNull = 0): Float64Array {
  const { values, validity } = vector;
  const { stride } = LAYOUTS[vector.class];
  const leaves = memory.allocate(Float64Array, values.length / stride);
  for (let row = 0; row < leaves.length; row++) {
    leaves[row] = validity?.[row] === 0 ? ifNull : values[row * stride + part];
  }
  return leaves;
}

function* guessedSums(numbers: Numbers, partition: PagedPartition): Pass<Totals> {
  const total = yield* RunningTotal.of(partition, (page, memory) =>
    partOf(numbers(page, memory), 0, memory),
  );
  return (frames, block) => inFrames(total, frames, block);
}

function* wideSums({ type }: CallSpec, numbers: Numbers, partition: PagedPartition): Pass<Totals> {
  const allowed = defined(rangeOfType(type), 'range of an exact sum');
  const beforePage = [0n];
  /** The total before each of some rising rows of a page. */
  const totalsIn = (page: number, memory: Allocator) => {
    const addendAt = addends(numbers(page, memory), partition.rowsOf(page), memory);
    let [row, total] = [0, beforePage[page]];
    return (end: number) => {
      while (row < end) total += addendAt(row++);
      return total;
    };
  };
  yield* partition.eachPage((page, memory) =>
    beforePage.push(totalsIn(page, memory)(partition.rowsOf(page))),
  );
  const before = (places: Float64Array) => {
    const totals = new Array<bigint>(places.length).fill(beforePage[beforePage.length - 1]);
    partition.byPage(places, (page, indexes, memory) => {
      const totalBefore = totalsIn(page, memory);
      for (const at of indexes) totals[at] = totalBefore(places[at] - partition.starts[page]);
    });
    return totals;
  };
  return ({ starts, ends }, { rows, memory }) => {
    const [low, high] = [before(starts), before(ends)];
    const totals = memory.allocate(Int32Array, rows * LAYOUTS.int128.stride);
    for (let row = 0; row < rows; row++) {
      const total = high[row] - low[row];
      if (total < allowed.min || total > allowed.max) failOutOfRange(type);
      storeInt128(totals, row, total);
    }
    return totals;
  };
}

/** Nothing is subtracted, so floats do not drift. */
function* foldedParts(
  valueClass: FixedClass,
  monoid: Monoid,
  numbers: Numbers,
  partition: PagedPartition,
): Pass<Totals> {
  const { stride: parts } = LAYOUTS[valueClass];
  const { identity, combine } = monoid;
  const folds: PagedFold[] = [];
  for (let part = 0; part < parts; part++) {
    const leavesOf = (page: number, memory: Allocator) =>
      partOf(numbers(page, memory), part, memory, identity);
    const ofPages = yield* partition.eachPage((page, memory) =>
      leavesOf(page, memory).reduce(combine),
    );
    folds.push({
      identity,
      ofPage: (page, memory) => SegmentTree.of(leavesOf(page, memory), monoid, memory),
      overPages: SegmentTree.of(Float64Array.from(ofPages), monoid, partition.memory),
    });
  }
  return (frames, block) => {
    const totals = allocateValues(valueClass, block.rows, block.memory);
    for (const [part, fold] of folds.entries()) {
      const [heads, middles, tails] = foldInParts(fold, frames, partition, block);
      for (let row = 0; row < block.rows; row++) {
        totals[row * parts + part] = combine(combine(heads[row], middles[row]), tails[row]);
      }
    }
    return totals;
  };
}
