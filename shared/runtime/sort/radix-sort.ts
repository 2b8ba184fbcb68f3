import type { Allocator } from '../../memory/allocator.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { gatherInPlace } from '../../vectors/gather-in-place.ts';
import { inSteps, type Pausing, STEP_ROWS } from '../steps.ts';
import { compareRows } from './compare-rows.ts';
import type { NormalKey } from './normalize.ts';

/** Fewer rows than this are sorted by insertion. */
const MIN_RADIX_ROWS = 24;
const MAX_DIGIT_BITS = 12;
/** More rows than this are out of the cache, where writing to many places at once is slow. */
const CACHED_ROWS = 1 << 18;
const UNCACHED_DIGIT_BITS = 8;
/** From this size, a native copy repays its call. */
const MIN_NATIVE_ROWS = 512;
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

/** Rows that tie up to a key's word, and perhaps on that word's top digits. */
interface Run {
  readonly start: number;
  readonly end: number;
  readonly key: number;
  readonly level: number;
  readonly hasWords: boolean;
}

/** One pass: which bits of each word it sorts by, and a counter for each value of them. */
interface Digits {
  readonly counts: Int32Array;
  readonly size: number;
  readonly min: number;
  readonly shift: number;
}

/**
 * Sorts by the top digit of the first key's first word, then each bucket by the next digit, and
 * each run of ties by the next word. Later words are thus read only for the rows that need them,
 * and after a pass or two the work is within the cache.
 */
class RadixSort {
  /** Not recursion: text can share a very long prefix. */
  private readonly pending: Run[] = [];
  /** Of the words of the run in hand. */
  private min = 0;
  private max = 0;
  /** Keeps V8 from dropping the loads of `prefetch`. */
  protected fetched = 0;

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
    let rows = 0;
    for (let run = this.pending.pop(); run; run = this.pending.pop()) {
      const size = run.end - run.start;
      if (size > STEP_ROWS) yield* this.splitLong(run);
      else this.splitShort(run);
      rows += size;
      if (rows < STEP_ROWS) continue;
      rows = 0;
      yield;
    }
  }

  private splitShort(run: Run): void {
    const { start, end } = run;
    this.survey(run, start, end);
    if (this.min === this.max) {
      this.scheduleTied(run, start, end);
      return;
    }
    const digits = this.digitsOf(run, sharedCounts);
    countDigits(digits, this.words, start, end);
    countsToPositions(digits, start);
    this.scatter(digits, start, end);
    this.takeSpares(start, end);
    this.finishBuckets(run, digits);
  }

  /** The same, with pauses. */
  private *splitLong(run: Run): Pausing {
    yield* inStepsOf(run, (from, to) => this.survey(run, from, to));
    if (this.min === this.max) return this.scheduleTied(run, run.start, run.end);
    const digits = this.digitsOf(run, new Int32Array(1 << MAX_DIGIT_BITS));
    yield* inStepsOf(run, (from, to) => countDigits(digits, this.words, from, to));
    countsToPositions(digits, run.start);
    yield* inStepsOf(run, (from, to) => this.scatter(digits, from, to));
    yield* inStepsOf(run, (from, to) => this.takeSpares(from, to));
    this.finishBuckets(run, digits);
  }

  private schedule(start: number, end: number, key: number, from: number): void {
    if (key === this.keys.length) return;
    const level = this.keys[key].validity ? from : Math.max(from, 0);
    if (end - start < MIN_RADIX_ROWS) this.sortFew(start, end, key, level);
    else this.pending.push({ start, end, key, level, hasWords: false });
  }

  /** Finds the first word that parts the rows. Text and NULLs take whole comparisons. */
  private sortFew(start: number, end: number, firstKey: number, firstLevel: number): void {
    const { keys, order, words } = this;
    for (let key = firstKey, level = firstLevel; key < keys.length; key++, level = 0) {
      const { words: source, width, text, validity, direction } = keys[key];
      if (text !== null || validity !== null) {
        this.insertRows(start, end, key);
        return;
      }
      const flip = direction >> 1;
      for (; level < width; level++) {
        let unlike = 0;
        for (let at = start; at < end; at++) {
          words[at] = source[order[at] * width + level] ^ flip;
          unlike |= words[at] ^ words[start];
        }
        if (unlike === 0) continue;
        this.insertWords(start, end);
        for (let first = start, next = start + 1; first < end; first = next++) {
          while (next < end && words[next] === words[first]) next++;
          if (next - first > 1) this.sortFew(first, next, key, level + 1);
        }
        return;
      }
    }
  }

  /** For rows of the run that have the same word. */
  private scheduleTied({ key, level }: Run, start: number, end: number): void {
    if (endsKey(this.keys[key], level, this.words[start])) {
      this.schedule(start, end, key + 1, NULL_LEVEL);
    } else {
      this.schedule(start, end, key, level + 1);
    }
  }

  /** Loads some of the run's words, if need be, and finds the extremes so far. */
  private survey({ start, key, level, hasWords }: Run, from: number, to: number): void {
    const { words } = this;
    if (!hasWords) this.loadWords(from, to, this.keys[key], level);
    let min = from === start ? words[start] : this.min;
    let max = from === start ? words[start] : this.max;
    for (let at = from; at < to; at++) {
      min = Math.min(min, words[at]);
      max = Math.max(max, words[at]);
    }
    this.min = min;
    this.max = max;
  }

  private loadWords(start: number, end: number, key: NormalKey, level: number): void {
    const { order, words } = this;
    const { words: source, width, text, validity } = key;
    const flip = key.direction >> 1;
    if (level === NULL_LEVEL && validity !== null) {
      for (let at = start; at < end; at++) words[at] = (1 - validity[order[at]]) * key.nullOrder;
    } else if (text === null && this.gather(key, level, order, start, end, words)) {
      if (flip !== 0) for (let at = start; at < end; at++) words[at] ^= flip;
    } else if (text === null) {
      for (let at = start; at < end; at++) words[at] = source[order[at] * width + level] ^ flip;
    } else {
      for (let at = start; at < end; at++) {
        const span = order[at] * 2;
        words[at] = textWord(text, source[span] + level * 3, source[span + 1]) ^ flip;
      }
    }
  }

  /** Gets a word of many rows that are out of the cache. False if it has not. */
  private gather(
    { words, width }: NormalKey,
    level: number,
    rows: Int32Array,
    start: number,
    end: number,
    to: Int32Array,
  ): boolean {
    if (this.order.length <= CACHED_ROWS || end - start < MIN_RADIX_ROWS) return false;
    const size = words.BYTES_PER_ELEMENT;
    const field = { size, stride: width * size, skip: level * size };
    return gatherInPlace(
      words,
      field,
      { indexes: rows.subarray(start), rows: end - start },
      to,
      start,
    );
  }

  /** The top bits in which the words differ: about enough to give each row a bucket. */
  private digitsOf({ start, end }: Run, counts: Int32Array): Digits {
    const { min, max } = this;
    const most = end - start > CACHED_ROWS ? UNCACHED_DIGIT_BITS : MAX_DIGIT_BITS;
    const bits = Math.min(32 - Math.clz32(end - start), most);
    const shift = Math.max(32 - Math.clz32(max - min) - bits, 0);
    const size = ((max - min) >>> shift) + 1;
    return { counts: counts.fill(0, 0, size), size, min, shift };
  }

  /** Leaves each counter at its bucket's end. */
  private scatter({ counts, min, shift }: Digits, from: number, to: number): void {
    const { order, words, spareOrder, spareWords } = this;
    for (let at = from; at < to; at++) {
      const word = words[at];
      const position = counts[(word - min) >>> shift]++;
      spareWords[position] = word;
      spareOrder[position] = order[at];
    }
  }

  private takeSpares(from: number, to: number): void {
    const { order, words, spareOrder, spareWords } = this;
    if (to - from >= MIN_NATIVE_ROWS) {
      copyBytes(spareOrder.subarray(from, to), order, from * order.BYTES_PER_ELEMENT);
      copyBytes(spareWords.subarray(from, to), words, from * words.BYTES_PER_ELEMENT);
      return;
    }
    for (let at = from; at < to; at++) {
      order[at] = spareOrder[at];
      words[at] = spareWords[at];
    }
  }

  /** Large buckets wait for another pass. Each stretch of small ones between them is sorted now. */
  private finishBuckets(run: Run, { counts, size }: Digits): void {
    const { key, level } = run;
    let done = run.start;
    for (let digit = 0, start = done; digit < size; start = counts[digit++]) {
      const end = counts[digit];
      if (end - start < MIN_RADIX_ROWS) continue;
      if (done < start) this.finishStretch(run, done, start);
      this.pending.push({ start, end, key, level, hasWords: true });
      done = end;
    }
    if (done < run.end) this.finishStretch(run, done, run.end);
  }

  private finishStretch(run: Run, start: number, end: number): void {
    const { words } = this;
    this.insertWords(start, end);
    if (this.order.length > CACHED_ROWS) this.prefetch(start, end, run.key);
    for (let first = start, next = start + 1; first < end; first = next++) {
      while (next < end && words[next] === words[first]) next++;
      if (next - first > 1) this.scheduleTied(run, first, next);
    }
  }

  /** Reads what the tied rows will be compared by, in a loop whose cache misses overlap. */
  private prefetch(start: number, end: number, firstKey: number): void {
    const { keys, order, words, spareOrder: tied } = this;
    let last = start;
    for (let at = start; at < end; at++) {
      const before = Math.max(at - 1, start);
      const after = Math.min(at + 1, end - 1);
      tied[last] = order[at];
      last += +(words[at] === words[before]) | +(words[at] === words[after]);
    }
    let fetched = 0;
    for (let key = firstKey; key < Math.min(firstKey + 2, keys.length); key++) {
      const { words: source, width } = keys[key];
      if (this.gather(keys[key], 0, tied, start, last, this.spareWords)) continue;
      for (let at = start; at < last; at++) fetched |= source[tied[at] * width];
    }
    this.fetched = fetched;
  }

  private insertWords(start: number, end: number): void {
    const { order, words } = this;
    for (let next = start + 1; next < end; next++) {
      const word = words[next];
      if (word >= words[next - 1]) continue;
      const row = order[next];
      let at = next;
      for (; at > start && word < words[at - 1]; at--) {
        words[at] = words[at - 1];
        order[at] = order[at - 1];
      }
      words[at] = word;
      order[at] = row;
    }
  }

  private insertRows(start: number, end: number, firstKey: number): void {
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

function* inStepsOf({ start, end }: Run, work: (from: number, to: number) => void): Pausing {
  yield* inSteps(end - start, (from, to) => work(start + from, start + to));
  yield;
}

function countDigits({ counts, min, shift }: Digits, words: Int32Array, from: number, to: number) {
  for (let at = from; at < to; at++) counts[(words[at] - min) >>> shift]++;
}

function countsToPositions({ counts, size }: Digits, start: number): void {
  for (let digit = 0, position = start; digit < size; digit++) {
    const count = counts[digit];
    counts[digit] = position;
    position += count;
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
