import type { Allocator } from '../../../shared/memory/allocator.ts';
import { lowestBit } from '../../../shared/vectors/bits.ts';

const LEAF_WORDS = 16;
const LEAF_SLOTS = 32 * LEAF_WORDS;
const ROOT = 1;

/**
 * A set of slots that finds its longest run of neighbours. Each node of a binary tree knows the runs
 * of its slots, and works them out again only when asked.
 */
export class SlotRuns {
  size = 0;
  private readonly words: Int32Array;
  private readonly leaves: number;
  private readonly isStale: Uint8Array;
  /** By node, the lengths of the runs at its start and at its end, and of its first longest. */
  private readonly heads: Int32Array;
  private readonly tails: Int32Array;
  private readonly longest: Int32Array;
  private readonly longestStarts: Int32Array;

  constructor(slots: number, memory: Allocator) {
    const filled = Math.max(Math.ceil(slots / LEAF_SLOTS), 1);
    this.words = memory.allocate(Int32Array, filled * LEAF_WORDS).fill(0);
    this.leaves = 2 ** Math.ceil(Math.log2(filled));
    const byNode = () => memory.allocate(Int32Array, 2 * this.leaves).fill(0);
    this.isStale = memory.allocate(Uint8Array, 2 * this.leaves).fill(0);
    this.heads = byNode();
    this.tails = byNode();
    this.longest = byNode();
    this.longestStarts = byNode();
  }

  /** Adds the slot, or removes it if it is there. */
  flip(slot: number): void {
    const { words, isStale } = this;
    words[slot >>> 5] ^= 1 << slot;
    this.size += (words[slot >>> 5] >>> slot) & 1 ? 1 : -1;
    const leaf = this.leaves + Math.floor(slot / LEAF_SLOTS);
    for (let node = leaf; node >= ROOT && !isStale[node]; node >>>= 1) isStale[node] = 1;
  }

  /** Where the first of the longest runs starts. */
  longestRun(): number {
    this.refresh(ROOT, 0, this.leaves * LEAF_SLOTS);
    return this.longestStarts[ROOT];
  }

  private refresh(node: number, first: number, slots: number): void {
    if (!this.isStale[node]) return;
    this.isStale[node] = 0;
    this.longest[node] = 0;
    if (node >= this.leaves) this.scan(node, first);
    else this.combine(node, first, slots);
  }

  private combine(node: number, first: number, slots: number): void {
    const { heads, tails, longest, longestStarts } = this;
    const [left, right, half] = [2 * node, 2 * node + 1, slots / 2];
    this.refresh(left, first, half);
    this.refresh(right, first + half, half);
    heads[node] = heads[left] + (heads[left] === half ? heads[right] : 0);
    tails[node] = tails[right] + (tails[right] === half ? tails[left] : 0);
    this.offer(node, longestStarts[left], longest[left]);
    this.offer(node, first + half - tails[left], tails[left] + heads[right]);
    this.offer(node, longestStarts[right], longest[right]);
  }

  private scan(leaf: number, first: number): void {
    let [start, end] = [first, first];
    this.heads[leaf] = 0;
    for (let base = first; base < first + LEAF_SLOTS; base += 32) {
      for (let word = this.words[base >>> 5]; word !== 0; word &= word - 1) {
        const slot = base + lowestBit(word);
        if (slot !== end) start = slot;
        end = slot + 1;
        if (start === first) this.heads[leaf] = end - start;
        this.offer(leaf, start, end - start);
      }
    }
    this.tails[leaf] = end === first + LEAF_SLOTS ? end - start : 0;
  }

  private offer(node: number, start: number, length: number): void {
    if (length <= this.longest[node]) return;
    this.longest[node] = length;
    this.longestStarts[node] = start;
  }
}
