import { type Batch, LAYOUTS, type Vector } from './vector.ts';

function vectorBytes(vector: Vector, start: number, end: number): number {
  if (vector.class !== 'text') {
    return (end - start) * LAYOUTS[vector.class].stride * vector.values.BYTES_PER_ELEMENT;
  }
  const { offsets, codes } = vector;
  let bytes = (end - start) * offsets.BYTES_PER_ELEMENT;
  if (!codes) return bytes + offsets[end] - offsets[start];
  for (let row = start; row < end; row++) bytes += offsets[codes[row] + 1] - offsets[codes[row]];
  return bytes;
}

/** The size of the values of some rows, with text written out in full. */
export function batchBytes(batch: Batch, start = 0, end = batch.rows): number {
  return batch.columns.reduce((sum, vector) => sum + vectorBytes(vector, start, end), 0);
}

/** Halves a range of rows until each part is within `maxBytes`, or is one row. */
export function* splitBySize(
  batch: Batch,
  start: number,
  end: number,
  maxBytes: number,
): Generator<readonly [start: number, end: number]> {
  if (end - start > 1 && batchBytes(batch, start, end) > maxBytes) {
    const middle = (start + end) >>> 1;
    yield* splitBySize(batch, start, middle, maxBytes);
    yield* splitBySize(batch, middle, end, maxBytes);
  } else if (end > start) {
    yield [start, end];
  }
}
