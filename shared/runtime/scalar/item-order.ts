import { countItems, skipItem } from '../../types/nested-reader.ts';
import { NULL } from '../../types/nested-tags.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';

/** So many bytes make an exact double. */
const PREFIX_BYTES = 6;

/** The items of a list in ascending order, NULLs last. Equal items keep their order. */
export class SortedItems {
  readonly count: number;
  /** By rank, the item's index in the list. */
  readonly indexes: number[] = [];
  private readonly starts: number[] = [];
  /** Most comparisons end with these. */
  private readonly prefixes: number[] = [];

  constructor(
    readonly bytes: Uint8Array,
    start: number,
  ) {
    this.count = countItems(bytes, start);
    this.starts.push(start + 1);
    for (let index = 0; index < this.count; index++) {
      const from = this.starts[index];
      const end = skipItem(bytes, from);
      let prefix = 0;
      for (let at = from; at < from + PREFIX_BYTES; at++) {
        prefix = prefix * 256 + (at < end ? bytes[at] : 0);
      }
      this.indexes.push(index);
      this.starts.push(end);
      this.prefixes.push(prefix);
    }
    this.indexes.sort((a, b) => this.compare(a, b));
  }

  startOf(rank: number): number {
    return this.starts[this.indexes[rank]];
  }

  isNull(rank: number): boolean {
    return this.bytes[this.startOf(rank)] === NULL;
  }

  /** Whether the item is the same as the one ranked before it. */
  repeats(rank: number): boolean {
    return rank > 0 && this.compare(this.indexes[rank - 1], this.indexes[rank]) === 0;
  }

  write(out: NestedWriter, rank: number): void {
    const index = this.indexes[rank];
    out.writeEncoded(this.bytes, this.starts[index], this.starts[index + 1]);
  }

  /** No item is a prefix of another, so only one end needs watching. */
  private compare(a: number, b: number): number {
    const { bytes, starts, prefixes } = this;
    if (prefixes[a] !== prefixes[b]) return prefixes[a] < prefixes[b] ? -1 : 1;
    const shift = starts[b] - starts[a];
    for (let at = starts[a] + PREFIX_BYTES; at < starts[a + 1]; at++) {
      if (bytes[at] !== bytes[at + shift]) return bytes[at] - bytes[at + shift];
    }
    return 0;
  }
}
