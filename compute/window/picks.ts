// Window functions whose result is the value of another row.

import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import {
  appendInSteps,
  convertInSteps,
  copyInSteps,
  inSteps,
  type Pausing,
  rowNumbersInSteps,
} from '../../shared/runtime/steps.ts';
import type { CallSpec } from '../../shared/task/window-spec.ts';
import { isWide } from '../../shared/types/value-class.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import type { Validity, ValueArray, Vector } from '../../shared/vectors/vector.ts';
import type { Partitions, Spans } from './partitions.ts';

export const NO_ROW = -1;

/** A number for each row. Those beyond 2^53 are rounded. */
export function* numbersOf(vector: Vector, rows: number, memory: Allocator): Pausing<ValueArray> {
  const narrow = isWide(vector.class)
    ? yield* convertInSteps(vector, rows, 'int53', memory)
    : vector;
  assert(narrow.class !== 'text', 'a vector of numbers');
  return narrow.values;
}

/** The value in each of `picked`, which it spoils. */
export function* pick(
  vector: Vector,
  picked: Int32Array,
  { rows, memory }: Partitions,
): Pausing<Vector> {
  const validity = memory.allocate(Uint8Array, rows);
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const source = picked[row];
      validity[row] = source === NO_ROW ? 0 : (vector.validity?.[source] ?? 1);
      if (source === NO_ROW) picked[row] = row;
    }
  });
  const values = { rows, columns: [{ ...vector, validity: null }] };
  const { columns } = yield* copyInSteps(values, picked, memory);
  return { ...columns[0], validity };
}

/** How many rows with a value come before each row, and before the end. */
export function* countsBefore(validity: Validity, partitions: Partitions): Pausing<Int32Array> {
  const before = partitions.integers(1);
  before[0] = 0;
  yield* inSteps(partitions.rows, (from, to) => {
    for (let row = from; row < to; row++) before[row + 1] = before[row] + (validity?.[row] ?? 1);
  });
  return before;
}

/** The rows that a call counts: `listed[before[r]]` is the first of them from row `r` on. */
function* countedRows(value: Vector, ignoreNulls: boolean, partitions: Partitions) {
  const before = yield* countsBefore(ignoreNulls ? value.validity : null, partitions);
  const listed = partitions.integers();
  yield* inSteps(partitions.rows, (from, to) => {
    for (let row = from; row < to; row++) listed[before[row]] = row;
  });
  return { before, listed };
}

/** `lag` and `lead`. */
export function* shifted(
  call: CallSpec & { name: 'lag' | 'lead' },
  partitions: Partitions,
): Pausing<Vector> {
  const { batch, rows, starts, ends, memory } = partitions;
  const [value, distance] = [batch.columns[call.value], batch.columns[call.distance]];
  const { before, listed } = yield* countedRows(value, call.ignoreNulls, partitions);
  const distances = yield* numbersOf(distance, rows, memory);
  const direction = call.name === 'lag' ? -1 : 1;
  const picked = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const step = distances[row] * direction;
      const place = step > 0 ? before[row + 1] - 1 + step : before[row] + step;
      const isInside = place >= before[starts[row]] && place < before[ends[row]];
      if (distance.validity?.[row] === 0) picked[row] = NO_ROW;
      else if (step === 0) picked[row] = row;
      else picked[row] = isInside ? listed[place] : rows + row;
    }
  });
  // The defaults follow the values, so that one gather takes from both.
  const both = new BatchBuilder([call], memory);
  both.expect(2 * rows);
  const all = yield* rowNumbersInSteps(rows, memory);
  for (const vector of [value, batch.columns[call.otherwise]]) {
    const columns = [yield* convertInSteps(vector, rows, call.class, memory)];
    yield* appendInSteps(both, { rows, columns }, all);
  }
  const result = yield* pick(both.view().columns[0], picked, partitions);
  both.free();
  return result;
}

export interface Place {
  /** Counts from 1. Without it, 1 for every row. */
  readonly places?: Vector;
  readonly fromEnd: boolean;
  readonly ignoreNulls: boolean;
}

export function checkedPlace(place: number): number {
  if (place > 0) return place;
  const message = 'the second argument of nth_value must be above zero';
  throw new ShoalError('invalidArgumentForNthValue', message);
}

/** The value at some place in each frame. */
export function* valuesAt(
  value: Vector,
  { places, fromEnd, ignoreNulls }: Place,
  frames: Spans,
  partitions: Partitions,
): Pausing<Vector> {
  const { rows } = partitions;
  const { before, listed } = yield* countedRows(value, ignoreNulls, partitions);
  const wanted = places && (yield* numbersOf(places, rows, partitions.memory));
  const picked = partitions.integers();
  yield* inSteps(rows, (from, to) => {
    picked.fill(NO_ROW, from, to);
    for (let row = from; row < to; row++) {
      if (places?.validity?.[row] === 0) continue;
      const place = wanted ? checkedPlace(wanted[row]) : 1;
      const first = before[frames.starts[row]];
      const end = before[frames.ends[row]];
      if (place <= end - first) picked[row] = listed[fromEnd ? end - place : first + place - 1];
    }
  });
  return yield* pick(value, picked, partitions);
}
