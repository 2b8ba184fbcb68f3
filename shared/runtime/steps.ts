import { checkStopped } from '../errors/stop-check.ts';
import type { Allocator } from '../memory/allocator.ts';
import type { ValueClass } from '../types/value-class.ts';
import { allocateValues } from '../vectors/allocate.ts';
import { BatchBuilder } from '../vectors/batch-builder.ts';
import { convertRows } from '../vectors/convert.ts';
import { copyRows, selectRows } from '../vectors/select.ts';
import type { Batch, Vector } from '../vectors/vector.ts';

/** Work that may be paused or dropped at any yield, so that a slice can give other queries a turn. */
export type Pausing<Result = void> = Generator<undefined, Result, void>;

export const STEP_ROWS = 32_768;

/** The loops stay in plain functions, which V8 optimises better than generators. */
export function* inSteps(rows: number, work: (from: number, to: number) => void): Pausing {
  for (let from = 0; from < rows; from += STEP_ROWS) {
    if (from > 0) yield;
    work(from, Math.min(from + STEP_ROWS, rows));
  }
}

export function atOnce<Result>(steps: Pausing<Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    checkStopped();
  }
}

export function* rowNumbersInSteps(rows: number, memory: Allocator): Pausing<Int32Array> {
  const numbers = memory.allocate(Int32Array, rows);
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) numbers[row] = row;
  });
  return numbers;
}

export function* copyInSteps(batch: Batch, indexes: Int32Array, memory: Allocator): Pausing<Batch> {
  if (indexes.length <= STEP_ROWS) return copyRows(batch, indexes, memory);
  const textBytes = batch.columns.map(() => 0);
  yield* inSteps(indexes.length, (from, to) => {
    for (const [at, vector] of batch.columns.entries())
      textBytes[at] += textBytesOf(vector, indexes.subarray(from, to));
  });
  const builder = new BatchBuilder(batch.columns, memory);
  builder.expect(indexes.length, textBytes);
  yield* appendInSteps(builder, batch, indexes);
  return builder.take();
}

/** `convertVector`, with pauses. */
export function* convertInSteps(
  vector: Vector,
  rows: number,
  target: ValueClass,
  memory: Allocator,
): Pausing<Vector> {
  if (vector.class === target || vector.class === 'text' || target === 'text') return vector;
  const values = allocateValues(target, rows, memory);
  const converted = { class: target, validity: vector.validity, values };
  yield* inSteps(rows, (from, to) => convertRows(vector, converted, from, to));
  return converted;
}

export function appendInSteps(builder: BatchBuilder, batch: Batch, indexes: Int32Array): Pausing {
  return inSteps(indexes.length, (from, to) =>
    builder.append(selectRows(batch, indexes.subarray(from, to))),
  );
}

function textBytesOf(vector: Vector, indexes: Int32Array): number {
  if (vector.class !== 'text') return 0;
  const { offsets, codes } = vector;
  let bytes = 0;
  for (let at = 0; at < indexes.length; at++) {
    const entry = codes === null ? indexes[at] : codes[indexes[at]];
    bytes += offsets[entry + 1] - offsets[entry];
  }
  return bytes;
}
