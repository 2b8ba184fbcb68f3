import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Pool } from './pool.ts';

/** A look at the process's size reads a file, so the further off the limit is, the rarer they are. */
const MIN_PAUSE_MS = 5;
const MAX_PAUSE_MS = 200;
/** More than a node's threads make of garbage. */
const GROWTH_BYTES_PER_MS = 4 << 20;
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
  private dueAt = 0;
  private leastBytes = Infinity;
  private triedYoung = false;

  constructor(
    private readonly pool: Pool,
    private readonly allowanceBytes: number,
  ) {}

  /** How long `check` will do nothing. */
  get pauseMs(): number {
    return Math.max(Math.ceil(this.dueAt - performance.now()), MIN_PAUSE_MS);
  }

  /** Call it often while the thread works. */
  check(): void {
    const now = performance.now();
    if (now < this.dueAt) return;
    const besidePool = process.memoryUsage.rss() - this.pool.touchedBytes();
    const roomBytes = this.allowanceBytes * WATCHED_FROM - besidePool;
    const safeMs = Math.min(roomBytes / GROWTH_BYTES_PER_MS, MAX_PAUSE_MS);
    this.dueAt = now + Math.max(safeMs, MIN_PAUSE_MS);
    if (roomBytes > 0) return;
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
