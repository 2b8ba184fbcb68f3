import type { Pool } from '../../shared/memory/pool.ts';
import type { KeptColumn } from './scan.ts';

export interface CachedColumn extends KeptColumn {
  readonly key: string;
  readonly owner: number;
  /** How many scans use it. */
  pins: number;
}

/** Decoded columns in the pool. The least recently used go first, but never one that is pinned. */
export class ColumnCache {
  /** Oldest first. */
  private readonly entries = new Map<string, CachedColumn>();
  private usedBytes = 0;

  constructor(
    private readonly pool: Pool,
    private readonly capacityBytes: number,
  ) {}

  pin(key: string): CachedColumn | undefined {
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    entry.pins++;
    this.entries.delete(key);
    this.entries.set(entry.key, entry);
    return entry;
  }

  unpin(entry: CachedColumn): void {
    entry.pins--;
  }

  /** Takes over the owner's memory. It is freed if there is no room, or another scan came first. */
  adopt(key: string, owner: number, column: KeptColumn): void {
    const wanted = !this.entries.has(key) && column.bytes <= this.capacityBytes;
    if (wanted) this.evict(this.usedBytes + column.bytes - this.capacityBytes);
    if (wanted && this.usedBytes + column.bytes <= this.capacityBytes) {
      this.entries.set(key, { ...column, key, owner, pins: 0 });
      this.usedBytes += column.bytes;
    } else {
      this.pool.release(owner);
    }
  }

  /** Frees that many bytes, if it can. Gives how many it freed. */
  evict(bytes: number): number {
    let freed = 0;
    for (const entry of this.entries.values()) {
      if (freed >= bytes) break;
      if (entry.pins > 0) continue;
      this.entries.delete(entry.key);
      this.pool.release(entry.owner);
      freed += entry.bytes;
    }
    this.usedBytes -= freed;
    return freed;
  }
}
