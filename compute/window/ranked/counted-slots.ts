import type { Allocator } from '../../../shared/memory/allocator.ts';
import { countOnes, lowestBit } from '../../../shared/vectors/bits.ts';

/** A word has 32 bits, and a count covers 32 words, or 32 counts of the level below. */
const SHIFT = 5;

/** A set of slots that finds its nth member. It takes little more than a bit a slot. */
export class CountedSlots {
  size = 0;
  private readonly words: Int32Array;
  /** From the finest. The last has at most 32 counts. */
  private readonly levels: Int32Array[] = [];

  constructor(slots: number, memory: Allocator) {
    let length = (slots >>> SHIFT) + 1;
    this.words = memory.allocate(Int32Array, length).fill(0);
    while (length > 1 << SHIFT) {
      length = (length >>> SHIFT) + 1;
      this.levels.push(memory.allocate(Int32Array, length).fill(0));
    }
  }

  /** Adds the slot, or removes it if it is there. */
  flip(slot: number): void {
    const { words, levels } = this;
    let at = slot >>> SHIFT;
    words[at] ^= 1 << slot;
    const change = (words[at] >>> slot) & 1 ? 1 : -1;
    this.size += change;
    for (let level = 0; level < levels.length; level++) {
      at >>>= SHIFT;
      levels[level][at] += change;
    }
  }

  /** The member that has `place` others before it. */
  at(place: number): number {
    const { words, levels } = this;
    let at = 0;
    let left = place;
    for (let level = levels.length - 1; level >= 0; level--, at <<= SHIFT) {
      for (const counts = levels[level]; left >= counts[at]; at++) left -= counts[at];
    }
    for (; left >= countOnes(words[at]); at++) left -= countOnes(words[at]);
    let word = words[at];
    for (; left > 0; left--) word &= word - 1;
    return (at << SHIFT) + lowestBit(word);
  }
}
