import type { Allocator } from '../../memory/allocator.ts';
import { wordsOf } from '../../vectors/hash.ts';
import { grown, NO_BYTES, TextColumn } from './columns.ts';
import { orderText, orderWords } from './compare.ts';

/** The least or greatest text of each group. It reads as a vector once it is settled. */
export class TextExtremes extends TextColumn {
  private readonly sign: number;
  private readonly pool: Allocator;
  private candidates: Uint8Array = NO_BYTES;
  private candidateWords = wordsOf(NO_BYTES);
  private usedBytes = 0;
  /** For each group: where its candidate starts and ends, and where its room ends. */
  private places: Int32Array = new Int32Array(0);

  /** `sign` is -1 to keep the least, 1 to keep the greatest and 0 to keep the first. */
  constructor(sign: number, memory: Allocator) {
    super(true, memory);
    this.sign = sign;
    this.pool = memory;
  }

  override grow(rows: number): void {
    super.grow(rows);
    this.places = grown(this.places, rows * 3, this.pool);
  }

  override clear(rows: number): void {
    super.clear(rows);
    this.places.fill(0, 0, rows * 3);
    this.usedBytes = 0;
  }

  override bytesOf(rows: number): number {
    return 16 * rows + this.usedBytes;
  }

  offer(group: number, bytes: Uint8Array, start: number, end: number): void {
    const { places, validity } = this;
    const at = group * 3;
    if (validity?.[group] === 1) {
      const order = orderText(bytes, start, end, this.candidates, places[at], places[at + 1]);
      if (order * this.sign <= 0) return;
    }
    this.replace(group, bytes, start, end);
  }

  /** The same, and quicker. `words` is a view of `bytes`. */
  offerWords(group: number, bytes: Uint8Array, start: number, end: number, words: DataView): void {
    const { places, validity } = this;
    const at = group * 3;
    if (validity?.[group] === 1) {
      const order = orderWords(words, start, end, this.candidateWords, places[at], places[at + 1]);
      if (order * this.sign <= 0) return;
    }
    this.replace(group, bytes, start, end);
  }

  replace(group: number, bytes: Uint8Array, start: number, end: number): void {
    const { places, validity } = this;
    const at = group * 3;
    const length = end - start;
    if (places[at] + length > places[at + 2]) this.move(at, length);
    const shift = places[at] - start;
    for (let from = start; from < end; from++) this.candidates[from + shift] = bytes[from];
    places[at + 1] = end + shift;
    if (validity) validity[group] = 1;
  }

  settle(groups: number): void {
    for (let group = 0; group < groups; group++) {
      this.put(group, this.candidates, this.places[group * 3], this.places[group * 3 + 1]);
    }
  }

  // Half as much again, so that a group whose text keeps growing moves seldom.
  private move(at: number, length: number): void {
    this.places[at] = this.usedBytes;
    this.usedBytes += length + (length >> 1);
    this.places[at + 2] = this.usedBytes;
    if (this.usedBytes > this.candidates.length) {
      this.candidates = grown(this.candidates, this.usedBytes * 2, this.pool);
      this.candidateWords = wordsOf(this.candidates);
    }
  }
}
