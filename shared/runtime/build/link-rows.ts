import { countOnes } from '../../vectors/bits.ts';
import { BLOCK_ROWS } from '../../vectors/blocks.ts';
import { sliceVector } from '../../vectors/slice.ts';
import { type Addressing, type KeyColumn, keySlots, NO_SLOT } from './key-slots.ts';

export interface Chains extends Addressing {
  readonly keys: readonly KeyColumn[];
  readonly bits: Int32Array;
  readonly ranks: Int32Array;
  readonly heads: Int32Array;
  readonly next: Int32Array;
  /** One word, set to 1 if any chain gets a second row. */
  readonly collided: Int32Array;
}

/** Puts rows `start` to `end` of a join table in their chains. */
export interface LinkStep {
  readonly kind: 'link';
  readonly chains: Chains;
  readonly start: number;
  readonly end: number;
}

/** Each row goes to the front of its chain, so going backwards leaves chains in row order. */
export function* linkRows({ chains, start, end }: LinkStep): Generator<undefined, void, void> {
  for (let to = end; to > start; to -= BLOCK_ROWS) {
    const from = Math.max(to - BLOCK_ROWS, start);
    const keys = chains.keys.map(({ vector, nullsMatch }) => ({
      vector: sliceVector(vector, from, to),
      nullsMatch,
    }));
    const slots = keySlots(keys, to - from, chains);
    if (chains.ranks.length > 0) toRanks(slots, to - from, chains.bits, chains.ranks);
    if (linkBlock(slots, from, to, chains.heads, chains.next)) chains.collided[0] = 1;
    yield;
  }
}

function toRanks(slots: Int32Array, rows: number, bits: Int32Array, ranks: Int32Array): void {
  for (let row = 0; row < rows; row++) {
    const bit = slots[row];
    if (bit !== NO_SLOT) slots[row] = ranks[bit >>> 5] + countOnes(bits[bit >>> 5] & ~(-1 << bit));
  }
}

function linkBlock(
  slots: Int32Array,
  from: number,
  to: number,
  heads: Int32Array,
  next: Int32Array,
): boolean {
  let displaced = 0;
  for (let row = to - 1; row >= from; row--) {
    const slot = slots[row - from];
    if (slot === NO_SLOT) {
      next[row] = 0;
      continue;
    }
    const head = heads[slot];
    next[row] = head;
    heads[slot] = row;
    displaced |= head;
  }
  return displaced !== 0;
}
