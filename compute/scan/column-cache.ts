import type { Pool } from '../../shared/memory/pool.ts';
import type { CacheFigures } from '../../shared/task/node-figures.ts';
import type { KeptColumn } from './scan.ts';

/** In two parts, so that a scan hashes each of its strings once, not once for each pair. */
export interface ColumnKey {
  /** Which rows, of which version of a file. */
  readonly rows: string;
  /** Which column, in which class. */
  readonly column: string;
}

export interface CachedColumn extends KeptColumn {
  readonly key: ColumnKey;
  readonly owner: number;
  /** How many scans use it. */
  pins: number;
  /** Its neighbours among the idle columns. */
  older: CachedColumn | undefined;
  newer: CachedColumn | undefined;
}

/** Linked, since a scan takes out and puts back hundreds, and a `Set` would hash and move each. */
class IdleColumns {
  oldest: CachedColumn | undefined;
  private newest: CachedColumn | undefined;

  add(entry: CachedColumn): void {
    entry.older = this.newest;
    if (this.newest) this.newest.newer = entry;
    else this.oldest = entry;
    this.newest = entry;
  }

  delete(entry: CachedColumn): void {
    const { older, newer } = entry;
    if (older) older.newer = newer;
    else this.oldest = newer;
    if (newer) newer.older = older;
    else this.newest = older;
    entry.older = entry.newer = undefined;
  }

  *[Symbol.iterator](): Iterator<CachedColumn> {
    for (let entry = this.oldest; entry; entry = entry.newer) yield entry;
  }
}

/** Decoded columns in the pool. The least recently used go first, but never one that is pinned. */
export class ColumnCache {
  private readonly index = new Map<string, Map<string, CachedColumn>>();
  /** Those that are not pinned. */
  private readonly idle = new IdleColumns();
  private usedBytes = 0;
  private pinnedBytes = 0;
  private hits = 0;
  /** A scan looks under several keys, so a miss is counted when it offers what it had to decode. */
  private misses = 0;

  constructor(
    private readonly pool: Pool,
    private readonly capacityBytes: number,
  ) {}

  pin(key: ColumnKey): CachedColumn | undefined {
    const entry = this.find(key);
    if (entry) this.hits++;
    if (entry && entry.pins++ === 0) {
      this.idle.delete(entry);
      this.countPinned(entry.bytes);
    }
    return entry;
  }

  unpin(entry: CachedColumn): void {
    if (--entry.pins > 0) return;
    this.idle.add(entry);
    this.countPinned(-entry.bytes);
  }

  /** Takes over the owner's memory. It is freed if there is no room, or another scan came first. */
  adopt(key: ColumnKey, owner: number, column: KeptColumn): void {
    this.misses++;
    const wanted = !this.find(key) && column.bytes <= this.capacityBytes;
    if (wanted) this.evict(this.usedBytes + column.bytes - this.capacityBytes);
    if (!wanted || this.usedBytes + column.bytes > this.capacityBytes) {
      this.pool.release(owner);
      return;
    }
    // An array that came in a message counts as having holes, and would be cloned index by index.
    const address = Array.of(...column.address);
    const { bytes, hasNulls, extent, pages } = column;
    const entry = {
      address,
      bytes,
      hasNulls,
      extent,
      pages,
      key,
      owner,
      pins: 0,
      older: undefined,
      newer: undefined,
    };
    this.index.set(key.rows, (this.index.get(key.rows) ?? new Map()).set(key.column, entry));
    this.idle.add(entry);
    this.usedBytes += column.bytes;
  }

  /** Frees that many bytes, if it can. Gives how many it freed. */
  evict(bytes: number): number {
    let freed = 0;
    while (freed < bytes && this.idle.oldest) {
      const entry = this.idle.oldest;
      const siblings = this.index.get(entry.key.rows);
      siblings?.delete(entry.key.column);
      if (siblings?.size === 0) this.index.delete(entry.key.rows);
      this.idle.delete(entry);
      this.pool.release(entry.owner);
      freed += entry.bytes;
    }
    this.usedBytes -= freed;
    return freed;
  }

  /** Those of the columns that no scan uses. */
  idleOwners(): number[] {
    return Array.from(this.idle, ({ owner }) => owner);
  }

  figures(): CacheFigures {
    const { usedBytes: bytes, capacityBytes, hits, misses } = this;
    const entries = [...this.index.values()].reduce((sum, { size }) => sum + size, 0);
    return { entries, bytes, capacityBytes, hits, misses };
  }

  private countPinned(bytes: number): void {
    this.pinnedBytes += bytes;
    this.pool.setPinnedBytes(this.pinnedBytes);
  }

  private find({ rows, column }: ColumnKey): CachedColumn | undefined {
    return this.index.get(rows)?.get(column);
  }
}
