import { expect, test } from 'vitest';
import { loadInt128, storeInt128 } from '../../../shared/runtime/compiled/limbs.ts';

const edges = [0n, 31n, 32n, 52n, 53n, 54n, 63n, 64n, 126n]
  .flatMap((bits) => [-1n, 0n, 1n].map((step) => (1n << bits) + step))
  .flatMap((value) => [value, -value]);

test("limbs are a number's two's complement, on both sides of what a double holds", () => {
  for (const value of edges) {
    const limbs = new Int32Array(8).fill(7);
    storeInt128(limbs, 1, value);
    const expected = BigInt64Array.of(value, value >> 64n);
    expect(new BigInt64Array(limbs.buffer, 16)).toEqual(expected);
    expect(loadInt128(limbs, 1)).toBe(value);
  }
});
