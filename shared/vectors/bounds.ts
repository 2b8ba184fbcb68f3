import { isNarrow } from '../types/value-class.ts';
import { asInt32, forEachBlock } from './blocks.ts';
import { boundsInPlace } from './bounds-in-place.ts';
import type { Validity, Vector } from './vector.ts';

/** The least and greatest of some narrow integers. */
export interface Bounds {
  readonly min: number;
  readonly max: number;
}

export function unionBounds(a: Bounds | undefined, b: Bounds | undefined): Bounds | undefined {
  if (!a || !b) return a ?? b;
  return { min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) };
}

/** Undefined unless the vector is of a narrow class and has a value. */
export function boundsOf(vector: Vector, rows: number): Bounds | undefined {
  if (!isNarrow(vector.class)) return undefined;
  let bounds =
    vector.class === 'text' || vector.validity ? undefined : boundsInPlace(vector.values, rows);
  if (bounds) return bounds;
  forEachBlock(vector, rows, (block, count) => {
    if (block.class === 'text') return;
    const { values, validity } = block;
    const found =
      values instanceof Float64Array
        ? boundsOfInt53(values, validity, count)
        : boundsOfInt32(asInt32(values), validity, count);
    if (found.min <= found.max) bounds = unionBounds(bounds, found);
  });
  return bounds;
}

function boundsOfInt32(values: Int32Array, validity: Validity, rows: number): Bounds {
  let min = 0x7fffffff;
  let max = -0x80000000;
  for (let row = 0; row < rows; row++) {
    if (validity !== null && validity[row] === 0) continue;
    const value = values[row];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { min, max };
}

function boundsOfInt53(values: Float64Array, validity: Validity, rows: number): Bounds {
  let min = Infinity;
  let max = -Infinity;
  for (let row = 0; row < rows; row++) {
    if (validity !== null && validity[row] === 0) continue;
    const value = values[row];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  // Adding zero turns -0 into 0.
  return { min: min + 0, max: max + 0 };
}
