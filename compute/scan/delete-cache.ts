import { LRUCache } from 'lru-cache';
import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { Desk } from './delete-files.ts';
import type { DeletedPositions } from './deleted-positions.ts';
import type { KeySet } from './key-set.ts';

/** About what the heap spends on an entry, beside its arrays. */
const ENTRY_BYTES = 512;
/** A larger entry would push out those that its own scan is using. */
const MAX_ENTRY_SHARE = 1 / 4;

/** What has been made of delete files. They never change, so it stays true. */
export class DeleteCache {
  readonly positions: LRUCache<string, DeletedPositions>;
  readonly keys: LRUCache<string, KeySet>;
  readonly liveRows: LRUCache<string, RowRanges>;

  /** `scale` is the share of its full size that it may take. */
  constructor(scale: number) {
    const mib = (count: number) => Math.ceil(count * scale * 2 ** 20);
    const sizeCalculation = ({ bytes }: { bytes: number }) => ENTRY_BYTES + bytes;
    this.positions = new LRUCache<string, DeletedPositions>({ maxSize: mib(128), sizeCalculation });
    this.keys = new LRUCache<string, KeySet>({ maxSize: mib(128), sizeCalculation });
    this.liveRows = new LRUCache({
      maxSize: mib(64),
      sizeCalculation: ({ byteLength }) => ENTRY_BYTES + byteLength,
    });
  }
}

/**
 * Makes each thing once for a scan, in the query's memory. What is small then moves to the cache, and
 * the rest stays until the scan ends. Scans share only results, since either may be cancelled.
 */
export class Memo<T extends { readonly bytes: number; onHeap(): T }> {
  private readonly own = new Map<string, Promise<T>>();

  constructor(
    private readonly shelf: LRUCache<string, T> | undefined,
    private readonly desk: Desk,
  ) {}

  get(key: string, make: (desk: Desk) => Promise<T>): T | Promise<T> {
    const { shelf, desk } = this;
    const known = shelf?.get(key) ?? this.own.get(key);
    if (known) return known;
    const memory = new Loan(desk.memory);
    const making = make({ ...desk, memory }).then((made) => {
      if (!shelf || ENTRY_BYTES + made.bytes > shelf.maxSize * MAX_ENTRY_SHARE) return made;
      const copy = made.onHeap();
      memory.clear();
      shelf.set(key, copy);
      this.own.delete(key);
      return copy;
    });
    this.own.set(key, making);
    return making;
  }
}
