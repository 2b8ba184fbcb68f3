import { assert } from '../../errors/assert.ts';
import { asInt32, BLOCK_ROWS } from '../../vectors/blocks.ts';
import { hashRows } from '../../vectors/hash-rows.ts';
import type { Vector } from '../../vectors/vector.ts';

/** How a key finds its slot in a join table, or its bit in a key filter. */
export interface Addressing {
  readonly direct: boolean;
  readonly base: number;
  readonly shift: number;
}

export interface KeyColumn {
  readonly vector: Vector;
  readonly nullsMatch: boolean;
}

/** The slot of a row that can match nothing. */
export const NO_SLOT = -1;

const slots = new Int32Array(BLOCK_ROWS);

/** The slots of a block of rows. Good until the next call. */
export function keySlots(keys: readonly KeyColumn[], rows: number, by: Addressing): Int32Array {
  const vectors = keys.map(({ vector }) => vector);
  if (by.direct) {
    assert(vectors[0].class !== 'text', 'a direct key is an integer');
    const { values } = vectors[0];
    if (values instanceof Float64Array) offsetInt53(values, rows, by.base);
    else offsetInt32(asInt32(values), rows, by.base, 0);
  } else {
    hashRows(vectors, rows, slots);
    offsetInt32(slots, rows, by.base, by.shift);
  }
  for (const { vector, nullsMatch } of keys) {
    if (vector.validity && !nullsMatch) dropNulls(vector.validity, rows);
  }
  return slots;
}

function offsetInt32(values: Int32Array, rows: number, base: number, shift: number): void {
  for (let row = 0; row < rows; row++) slots[row] = ((values[row] >>> shift) | 0) - base;
}

function offsetInt53(values: Float64Array, rows: number, base: number): void {
  for (let row = 0; row < rows; row++) slots[row] = values[row] - base;
}

function dropNulls(validity: Uint8Array, rows: number): void {
  for (let row = 0; row < rows; row++) {
    if (validity[row] === 0) slots[row] = NO_SLOT;
  }
}
