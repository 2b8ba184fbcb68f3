import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Pool } from './pool.ts';

export const WATCH_MS = 10;
/** Of the allowance. Below it, V8 collects when it sees fit. */
const WATCHED_FROM = 0.7;
/** How much a thread's heap and buffers may then grow before a young, and a full, collection. */
const YOUNG_BYTES = 8 << 20;
const FULL_BYTES = 16 << 20;

type Collect = (options?: { type: 'minor' }) => void;

/**
 * Keeps a thread's garbage within what a node's limit allows beside the pool. V8 knows nothing of
 * that limit, and lets each thread gather some 100 MB of dead messages and decompressed pages.
 */
export class GarbageWatch {
  private collect: Collect | undefined;
  private checkedAt = 0;
  private leastBytes = Infinity;
  private triedYoung = false;

  constructor(
    private readonly pool: Pool,
    private readonly allowanceBytes: number,
  ) {}

  /** Call it often while the thread works. */
  check(): void {
    const now = performance.now();
    if (now - this.checkedAt < WATCH_MS / 2) return;
    this.checkedAt = now;
    const besidePool = process.memoryUsage.rss() - this.pool.touchedBytes();
    if (besidePool < this.allowanceBytes * WATCHED_FROM) return;
    const { used_heap_size, external_memory } = getHeapStatistics();
    const held = used_heap_size + external_memory;
    this.leastBytes = Math.min(this.leastBytes, held);
    const grown = held - this.leastBytes;
    const isFull = this.collect === undefined || (this.triedYoung && grown >= FULL_BYTES);
    this.triedYoung = !isFull && grown >= YOUNG_BYTES;
    this.collect ??= collector();
    if (this.triedYoung) this.collect({ type: 'minor' });
    if (!isFull) return;
    this.collect();
    // Buffers are freed in the background, so the next check learns what is left.
    this.leastBytes = Infinity;
  }
}

function collector(): Collect {
  setFlagsFromString('--expose-gc');
  return runInNewContext('gc');
}
