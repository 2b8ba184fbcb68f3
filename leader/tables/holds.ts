import type { ObjectId, TableDefinition } from '../catalog/objects.ts';
import { conflict } from './conflicts.ts';

/** Where a table's metadata is in one snapshot of the catalog, if the table is there at all. */
export type LocationOf = (table: ObjectId) => string | undefined;

/** A running transaction's claim on what it can see and on what it writes, which VACUUM respects. */
export interface Hold {
  /** Says that the transaction is about to delete or update rows, so that compaction can yield. */
  willDelete(table: ObjectId): void;
  /** It may be called twice. */
  release(): void;
}

interface Claim {
  readonly startedMs: number;
  readonly locationOf: LocationOf;
  readonly deletesFrom: Set<ObjectId>;
  /** These two are not told whose they are, so they go to every claim that is open at the time. */
  readonly writesTo: Set<ObjectId>;
  readonly readsAtMs: Map<ObjectId, number>;
}

/** The transactions that are running on this leader. */
export class Holds {
  /** New snapshots wait while a compaction commits, or their deletes would undo it. */
  pause: Promise<unknown> = Promise.resolve();
  private readonly open = new Set<Claim>();
  private readonly closedMs = new Map<ObjectId, number>();

  take(locationOf: LocationOf): Hold {
    const claim: Claim = {
      startedMs: Date.now(),
      locationOf,
      deletesFrom: new Set(),
      writesTo: new Set(),
      readsAtMs: new Map(),
    };
    this.open.add(claim);
    return {
      willDelete: (table) => void claim.deletesFrom.add(table),
      release: () => void this.open.delete(claim),
    };
  }

  pauseFor(commit: Promise<void>): void {
    this.pause = commit.catch(() => {});
  }

  noteWrite(table: ObjectId): void {
    for (const { writesTo } of this.open) writesTo.add(table);
  }

  /** Returns the moment before which VACUUM has closed the table's history to new readers. */
  noteRead(table: ObjectId, atMs: number): number {
    for (const { readsAtMs } of this.open) {
      readsAtMs.set(table, Math.min(atMs, readsAtMs.get(table) ?? atMs));
    }
    return this.closedMs.get(table) ?? -Infinity;
  }

  /** Stops the readers whose snapshot will not show an expiry. False if one is there already. */
  closeBefore(table: ObjectId, atMs: number): boolean {
    if (this.earliestReadMs(table) < atMs) return false;
    this.closedMs.set(table, Math.max(atMs, this.closedMs.get(table) ?? atMs));
    return true;
  }

  /** The versions of the table that are in some transaction's snapshot. */
  locations(table: ObjectId): string[] {
    return [...this.open].flatMap(({ locationOf }) => locationOf(table) ?? []);
  }

  /** The earliest moment that a transaction may be reading the table at, else Infinity. */
  earliestReadMs(table: ObjectId): number {
    return Math.min(...[...this.open].map(({ readsAtMs }) => readsAtMs.get(table) ?? Infinity));
  }

  /** When the oldest transaction began that may have uncommitted files there, else Infinity. */
  earliestWriteMs(table: ObjectId): number {
    const writers = [...this.open].filter(({ writesTo }) => writesTo.has(table));
    return Math.min(...writers.map(({ startedMs }) => startedMs));
  }

  /** Throws while a transaction is deleting from the table, since it would only undo the work. */
  refuseCompaction({ id, name }: TableDefinition): void {
    const isDeleting = [...this.open].some(({ deletesFrom }) => deletesFrom.has(id));
    if (isDeleting) throw conflict(name, 'is deleting rows');
  }
}
