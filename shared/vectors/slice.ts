import { type Batch, LAYOUTS, type Vector } from './vector.ts';

/** A view of rows `start` to `end`. Nothing is copied, so text offsets need not start at 0. */
export function sliceVector(vector: Vector, start: number, end: number): Vector {
  const validity = vector.validity?.subarray(start, end) ?? null;
  if (vector.class !== 'text') {
    const { stride } = LAYOUTS[vector.class];
    const values = vector.values.subarray(start * stride, end * stride);
    return { class: vector.class, validity, values };
  }
  const { bytes, codes } = vector;
  const offsets = codes ? vector.offsets : vector.offsets.subarray(start, end + 1);
  return { class: 'text', validity, bytes, offsets, codes: codes?.subarray(start, end) ?? null };
}

export function sliceBatch(batch: Batch, start: number, end: number): Batch {
  if (start === 0 && end === batch.rows) return batch;
  return {
    rows: end - start,
    columns: batch.columns.map((vector) => sliceVector(vector, start, end)),
  };
}
