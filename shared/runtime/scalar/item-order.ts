import { checkStopped, checkStoppedBetween, STOP_CHECK_MASK } from '../../errors/stop-check.ts';
import { skipItem } from '../../types/nested-reader.ts';
import { END, NULL } from '../../types/nested-tags.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';

const WORD_BYTES = 4;
/** Fewer items are sorted by insertion. */
const MIN_WORD_SORT = 24;

/** Ranks whose items agree in their first `depth` bytes. */
type Run = readonly [from: number, to: number, depth: number];

/** A native sort cannot be stopped, so it gets no more keys than this. */
const MAX_NATIVE_SORT = 1 << 18;

/** Quicksort, down to parts for the native sort. `words` are the halves of the keys, which all differ. */
function sortKeys(keys: BigUint64Array, words: Uint32Array, from: number, to: number): void {
  while (to - from > MAX_NATIVE_SORT) {
    const middle = partition(words, from, to);
    sortKeys(keys, words, from, middle);
    from = middle;
  }
  checkStopped();
  keys.subarray(from, to).sort();
}

/** Moves the keys below a random one to the front, and gives where they end. */
function partition(words: Uint32Array, from: number, to: number): number {
  const pivot = from + Math.floor(Math.random() * (to - from));
  const [pivotLow, pivotHigh] = words.subarray(2 * pivot);
  let middle = from;
  for (let at = from; at < to; at++) {
    if ((at & STOP_CHECK_MASK) === 0) checkStopped();
    const low = words[2 * at];
    const high = words[2 * at + 1];
    if (high > pivotHigh || (high === pivotHigh && low >= pivotLow)) continue;
    words[2 * at] = words[2 * middle];
    words[2 * at + 1] = words[2 * middle + 1];
    words[2 * middle] = low;
    words[2 * middle++ + 1] = high;
  }
  return middle;
}

/** The items of a list in ascending order, NULLs last. Equal items keep their order. */
export class SortedItems {
  readonly count: number;
  /** By rank, the item's index in the list. */
  private readonly indexes: number[] = [];
  /** By index, and then where the last item ends. */
  private readonly starts: number[];

  constructor(
    readonly bytes: Uint8Array,
    start: number,
  ) {
    this.starts = [start + 1];
    for (let at = start + 1; bytes[at] !== END; this.starts.push(at)) {
      if ((this.indexes.push(this.indexes.length) & STOP_CHECK_MASK) === 0) checkStopped();
      at = skipItem(bytes, at);
    }
    this.count = this.indexes.length;
    if (this.count < MIN_WORD_SORT) this.insertionSort(0, this.count, 0);
    else this.wordSort();
  }

  startOf(rank: number): number {
    return this.starts[this.indexes[rank]];
  }

  isNull(rank: number): boolean {
    return this.bytes[this.startOf(rank)] === NULL;
  }

  /** Whether the item is the same as the one ranked before it. */
  repeats(rank: number): boolean {
    if ((rank & STOP_CHECK_MASK) === 0) checkStopped();
    return rank > 0 && this.compare(this.indexes[rank - 1], this.indexes[rank], 0) === 0;
  }

  write(out: NestedWriter, rank: number): void {
    if ((rank & STOP_CHECK_MASK) === 0) checkStopped();
    const index = this.indexes[rank];
    out.writeEncoded(this.bytes, this.starts[index], this.starts[index + 1]);
  }

  /** Sorts natively by four bytes and the index, as 64-bit keys, and then each tie by four more. */
  private wordSort(): void {
    const { indexes, starts } = this;
    const keys = new BigUint64Array(this.count);
    const words = new Uint32Array(keys.buffer);
    const runs: Run[] = [[0, this.count, 0]];
    for (let run = runs.pop(); run; run = runs.pop()) {
      const [from, to, depth] = run;
      checkStopped();
      if (this.fillKeys(words, run)) sortKeys(keys, words, from, to);
      for (let rank = from; rank < to; rank++) indexes[rank] = words[2 * rank];
      const deeper = depth + WORD_BYTES;
      for (let first = from, end = from; first < to; first = end) {
        while (end < to && words[2 * end + 1] === words[2 * first + 1]) end++;
        if (starts[indexes[first]] + deeper >= starts[indexes[first] + 1]) continue;
        checkStoppedBetween(first, end);
        if (end - first < MIN_WORD_SORT) this.insertionSort(first, end, deeper);
        else runs.push([first, end, deeper]);
      }
    }
  }

  /** Gives whether the keys are out of order. */
  private fillKeys(words: Uint32Array, [from, to, depth]: Run): boolean {
    const { bytes, indexes, starts } = this;
    let isUnsorted = false;
    for (let rank = from; rank < to; rank++) {
      if ((rank & STOP_CHECK_MASK) === 0) checkStopped();
      const index = indexes[rank];
      const start = starts[index] + depth;
      let word = 0;
      for (let at = start; at < start + WORD_BYTES; at++) {
        word = (word << 8) | (at < starts[index + 1] ? bytes[at] : 0);
      }
      words[2 * rank] = index;
      words[2 * rank + 1] = word;
      isUnsorted ||= rank > from && words[2 * rank + 1] < words[2 * rank - 1];
    }
    return isUnsorted;
  }

  private insertionSort(from: number, to: number, depth: number): void {
    const { indexes } = this;
    for (let next = from + 1; next < to; next++) {
      const index = indexes[next];
      let rank = next;
      for (; rank > from && this.compare(indexes[rank - 1], index, depth) > 0; rank--) {
        indexes[rank] = indexes[rank - 1];
      }
      indexes[rank] = index;
    }
  }

  /** No item is a prefix of another, so only one end needs watching. */
  private compare(a: number, b: number, depth: number): number {
    const { bytes, starts } = this;
    const shift = starts[b] - starts[a];
    for (let at = starts[a] + depth; at < starts[a + 1]; at++) {
      if (bytes[at] !== bytes[at + shift]) return bytes[at] - bytes[at + shift];
    }
    return 0;
  }
}
