// The rows of a partition are sorted by value, and each gets a slot: its number in that order. The
// sort is stable, so the rows of one value that a frame holds have neighbouring slots.

import type { Pausing } from '../../../shared/runtime/steps.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';

/** That of a row without a value, and what a NULL fraction picks. */
export const NO_SLOT = -1;

/** The slots of neighbouring rows. */
export interface SlotPage {
  readonly first: number;
  readonly slots: Int32Array;
}

/** Gives the page that has a row. It need last only until the next is asked for. */
export type SlotReader = (row: number) => SlotPage;

/** Where a partition's slots are kept: in memory, or on disk. */
export interface Slots {
  readonly count: number;
  reader(): SlotReader;
}

/** Gives a row for each slot. That for NO_SLOT may hold anything. */
export type SlotValues = (slots: Float64Array) => Pausing<Vector>;

/**
 * For a mode, a spare slot parts each value from the one before: its first row, at one of `firsts`,
 * comes twice in the order, and has the later slot.
 */
export function withSpares(order: Int32Array, firsts: readonly number[]): Int32Array {
  const spaced = new Int32Array(order.length + firsts.length);
  for (let at = 0, spares = 0; at < order.length; at++) {
    if (at === firsts[spares]) spaced[at + spares++] = order[at];
    spaced[at + spares] = order[at];
  }
  return spaced;
}
