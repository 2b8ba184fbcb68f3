import { LRUCache } from 'lru-cache';
import type { Descriptor } from '../specialize/descriptor.ts';

const REMEMBERED_CHARACTERS = 4 << 20;

const missed = new LRUCache<string, true>({
  maxSize: REMEMBERED_CHARACTERS,
  sizeCalculation: (_, key) => key.length,
});

/** Remembers the segments whose arithmetic outgrew doubles, so that each miss costs once. */
export class ArithmeticMisses {
  private readonly tables: string;
  /** This query's own, which hold even if the shared memory forgets them. */
  private readonly own = new Set<string>();

  /** The same code may well fit other tables, so the query's tables are part of the key. */
  constructor(tables: readonly string[]) {
    this.tables = JSON.stringify(tables);
  }

  has(descriptor: Descriptor): boolean {
    if (missed.size === 0 && this.own.size === 0) return false;
    const key = this.keyOf(descriptor);
    return this.own.has(key) || missed.get(key) === true;
  }

  add(descriptor: Descriptor): void {
    this.own.add(this.keyOf(descriptor));
    missed.set(this.keyOf(descriptor), true);
  }

  private keyOf(descriptor: Descriptor): string {
    return this.tables + JSON.stringify(descriptor);
  }
}
