// Kernels over whole columns go a block at a time. Narrow integers are first widened natively into
// a scratch array, so that one loop serves several classes and still sees a single array kind.

import { sliceVector } from './slice.ts';
import type { ValueArray, Vector } from './vector.ts';

export const BLOCK_ROWS = 4096;

const int32s = new Int32Array(BLOCK_ROWS);

export function forEachBlock(
  vector: Vector,
  rows: number,
  visit: (block: Vector, rows: number, firstRow: number) => void,
): void {
  for (let start = 0; start < rows; start += BLOCK_ROWS) {
    const end = Math.min(start + BLOCK_ROWS, rows);
    visit(sliceVector(vector, start, end), end - start, start);
  }
}

/** A block of integers of up to 32 bits. Good until the next call. */
export function asInt32(block: ValueArray): Int32Array {
  if (block instanceof Int32Array) return block;
  int32s.set(block);
  return int32s;
}
