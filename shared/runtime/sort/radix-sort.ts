import type { Allocator } from '../../memory/allocator.ts';
import { type Pausing, STEP_ROWS } from '../steps.ts';
import { compareRows } from './compare-rows.ts';
import type { NormalKey } from './normalize.ts';

/** Fewer rows than this are sorted by insertion. */
const MIN_RADIX_ROWS = 24;
const MAX_DIGIT_BITS = 11;
/** The level at which a key parts its NULLs from its values. Its words are levels 0 and up. */
const NULL_LEVEL = -1;
/** A word of text is three bytes, then how many are left; this many means "more than three". */
const MORE_TEXT = 4;

/** For runs that are sorted without a pause, in which another sort might use it. */
const sharedCounts = new Int32Array(1 << MAX_DIGIT_BITS);

/** Rearranges the row numbers in `order` to follow the keys. Equal rows keep their order. */
export function* radixSortSteps(
  keys: readonly NormalKey[],
  order: Int32Array,
  memory: Allocator,
): Pausing {
  const [words, spareWords, spareOrder] = [0, 1, 2].map(() =>
    memory.allocate(Int32Array, order.length),
  );
  const sort = new RadixSort(keys, order, words, spareOrder, spareWords);
  yield* sort.steps();
  for (const array of [words, spareWords, spareOrder]) memory.free(array);
}

/**
 * Sorts by the first word of the first key, then each run of ties by the next word, and so on.
 * Later words are thus read only for the rows that need them.
 */
class RadixSort {
  /** Runs still to sort, four numbers each. Not recursion: text can share a very long prefix. */
  private readonly pending: number[] = [];
  /** Of the words of the run in hand. */
  private min = 0;
  private max = 0;

  constructor(
    private readonly keys: readonly NormalKey[],
    private readonly order: Int32Array,
    private readonly words: Int32Array,
    private readonly spareOrder: Int32Array,
    private readonly spareWords: Int32Array,
  ) {
    this.schedule(0, order.length, 0, NULL_LEVEL);
  }

  /** It pauses within a long run, and between short ones. */
  *steps(): Pausing {
    const { pending } = this;
    for (let rows = 0; pending.length > 0; ) {
      const [start, end, key, level] = pending.splice(-4);
      for (let at = start; at < end; at += STEP_ROWS) {
        if (at > start) yield;
        const to = stepEnd(at, end);
        this.loadWords(at, to, this.keys[key], level);
        this.findExtremes(start, at, to);
      }
      if (this.min < this.max) yield* this.sortByWords(start, end);
      for (let at = start; at < end; ) {
        if (at > start) yield;
        at = this.scheduleTies(at, end, key, level);
      }
      rows += end - start;
      if (rows < STEP_ROWS) continue;
      rows = 0;
      yield;
    }
  }

  private schedule(start: number, end: number, key: number, level: number): void {
    if (key === this.keys.length) return;
    if (end - start < MIN_RADIX_ROWS) this.insertionSort(start, end, key);
    else this.pending.push(start, end, key, this.keys[key].validity ? level : Math.max(level, 0));
  }

  /** Does one step, and tells where the next begins. */
  private scheduleTies(start: number, end: number, key: number, level: number): number {
    const { words } = this;
    const to = stepEnd(start, end);
    let first = start;
    for (let next = start + 1; first < to; first = next++) {
      while (next < end && words[next] === words[first]) next++;
      if (next - first === 1) continue;
      if (endsKey(this.keys[key], level, words[first])) {
        this.schedule(first, next, key + 1, NULL_LEVEL);
      } else {
        this.schedule(first, next, key, level + 1);
      }
    }
    return first;
  }

  private loadWords(start: number, end: number, key: NormalKey, level: number): void {
    const { order, words } = this;
    const { words: source, width, text, validity } = key;
    const flip = key.direction >> 1;
    if (level === NULL_LEVEL && validity !== null) {
      for (let at = start; at < end; at++) words[at] = (1 - validity[order[at]]) * key.nullOrder;
    } else if (text === null) {
      for (let at = start; at < end; at++) words[at] = source[order[at] * width + level] ^ flip;
    } else {
      for (let at = start; at < end; at++) {
        const span = order[at] * 2;
        words[at] = textWord(text, source[span] + level * 3, source[span + 1]) ^ flip;
      }
    }
  }

  private findExtremes(start: number, from: number, to: number): void {
    const { words } = this;
    let min = from === start ? words[start] : this.min;
    let max = from === start ? words[start] : this.max;
    for (let at = from; at < to; at++) {
      min = Math.min(min, words[at]);
      max = Math.max(max, words[at]);
    }
    this.min = min;
    this.max = max;
  }

  /** Least significant digit first, over just the bits in which the words differ. */
  private *sortByWords(start: number, end: number): Pausing {
    let { order, words, spareOrder, spareWords } = this;
    const { min, max } = this;
    const counts = end - start > STEP_ROWS ? new Int32Array(1 << MAX_DIGIT_BITS) : sharedCounts;
    const bits = 32 - Math.clz32(max - min);
    const passes = Math.ceil(bits / Math.min(32 - Math.clz32(end - start), MAX_DIGIT_BITS));
    const digitBits = Math.ceil(bits / Math.max(passes, 1));
    const mask = (1 << digitBits) - 1;
    for (let shift = 0; shift < bits; shift += digitBits) {
      const digits = { counts, min, shift, mask };
      counts.fill(0, 0, mask + 1);
      for (let at = start; at < end; at += STEP_ROWS) {
        if (at > start) yield;
        countDigits(digits, words, at, stepEnd(at, end));
      }
      countsToPositions(digits, start);
      for (let at = start; at < end; at += STEP_ROWS) {
        if (at > start) yield;
        scatter(digits, words, order, spareWords, spareOrder, at, stepEnd(at, end));
      }
      [order, spareOrder, words, spareWords] = [spareOrder, order, spareWords, words];
    }
    if (order === this.order) return;
    for (let at = start; at < end; at += STEP_ROWS) {
      if (at > start) yield;
      this.takeSpares(at, stepEnd(at, end));
    }
  }

  private takeSpares(from: number, to: number): void {
    const { order, words, spareOrder, spareWords } = this;
    for (let at = from; at < to; at++) {
      order[at] = spareOrder[at];
      words[at] = spareWords[at];
    }
  }

  private insertionSort(start: number, end: number, firstKey: number): void {
    const { keys, order } = this;
    for (let next = start + 1; next < end; next++) {
      const row = order[next];
      let at = next;
      for (; at > start && compareRows(keys, row, keys, order[at - 1], firstKey) < 0; at--) {
        order[at] = order[at - 1];
      }
      order[at] = row;
    }
  }
}

function stepEnd(at: number, end: number): number {
  return Math.min(at + STEP_ROWS, end);
}

/** One pass: which bits of each word it sorts by, and a counter for each value of them. */
interface Digits {
  readonly counts: Int32Array;
  readonly min: number;
  readonly shift: number;
  readonly mask: number;
}

function countDigits(
  { counts, min, shift, mask }: Digits,
  words: Int32Array,
  from: number,
  to: number,
) {
  for (let at = from; at < to; at++) counts[((words[at] - min) >>> shift) & mask]++;
}

function countsToPositions({ counts, mask }: Digits, start: number): void {
  for (let digit = 0, position = start; digit <= mask; digit++) {
    const count = counts[digit];
    counts[digit] = position;
    position += count;
  }
}

function scatter(
  { counts, min, shift, mask }: Digits,
  words: Int32Array,
  order: Int32Array,
  toWords: Int32Array,
  toOrder: Int32Array,
  from: number,
  to: number,
): void {
  for (let at = from; at < to; at++) {
    const position = counts[((words[at] - min) >>> shift) & mask]++;
    toWords[position] = words[at];
    toOrder[position] = order[at];
  }
}

function textWord(text: Uint8Array, at: number, end: number): number {
  const left = Math.min(end - at, MORE_TEXT);
  const first = left > 0 ? text[at] : 0;
  const second = left > 1 ? text[at + 1] : 0;
  const third = left > 2 ? text[at + 2] : 0;
  return (first << 19) | (second << 11) | (third << 3) | left;
}

/** Whether rows that tie on this word are equal in the whole key. */
function endsKey(key: NormalKey, level: number, word: number): boolean {
  if (level === NULL_LEVEL) return word !== 0;
  if (key.text === null) return level === key.width - 1;
  return ((word ^ (key.direction >> 1)) & 7) < MORE_TEXT;
}
