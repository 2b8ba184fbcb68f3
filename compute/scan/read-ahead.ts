import { EventEmitter, once } from 'node:events';
import { setImmediate as endOfTurn } from 'node:timers/promises';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { ScanMorsel, ScanRequest } from './scan.ts';

/** One for a slice to work on, and enough on their way to last while the main thread has no core. */
const MORSELS_PER_SLICE = 8;
const MIB = 1024 * 1024;
const BYTES_PER_SLICE = 32 * MIB;
/** Enough to keep every connection busy while the slices decode as many again. */
const REMOTE_MORSELS = 256;
const REMOTE_BYTES = 256 * MIB;
const FIRST_REMOTE_BYTES = 32 * MIB;
const GROWTH = 8;
/** Of the query's memory limit, for all the scans of a stream. */
const SHARE_OF_LIMIT = 1 / 8;

interface ReadAheadLimits {
  readonly slices: number;
  readonly morsels: number;
  /** The limit starts here and grows with what the slices finish, so that a LIMIT fetches little. */
  readonly firstBytes: number;
  readonly bytes: number;
  readonly budget: MemoryBudget;
}

/** A disk needs only to stay ahead of the slices. A network must also have its waits overlap. */
export function readAheadLimits(
  { slices, threads = slices, readAheadDepth, budget, scans }: ScanRequest,
  remote: boolean,
): ReadAheadLimits {
  const wanted = Math.max(threads * BYTES_PER_SLICE, remote ? REMOTE_BYTES : 0);
  const bytes = Math.min(wanted, (budget.limitBytes * SHARE_OF_LIMIT) / scans);
  const automatic = Math.max(
    threads * MORSELS_PER_SLICE,
    remote ? Math.min(REMOTE_MORSELS, (bytes / MIB) * 2) : 0,
  );
  const morsels = readAheadDepth < 0 ? automatic : threads + readAheadDepth;
  return { slices, morsels, bytes, budget, firstBytes: remote ? FIRST_REMOTE_BYTES : bytes };
}

/** Keeps a bounded number of morsels read, or being read, ahead of the slices. */
export class ReadAhead {
  private readonly events = new EventEmitter();
  private readonly tasks = new Set<Promise<void>>();
  /** The bytes of each morsel that has been admitted and is not yet done. */
  private readonly admitted = new Map<string, number>();
  private admittedBytes = 0;
  private retiredBytes = 0;
  private readonly ready: ScanMorsel[] = [];
  private exhausted = false;
  private closed = false;
  private failure: { readonly error: unknown } | undefined;

  /** `produce` starts all the work that it can for now, and says whether none is left to start. */
  constructor(
    private readonly limits: ReadAheadLimits,
    private readonly produce: () => boolean,
  ) {}

  get isIdle(): boolean {
    return this.admitted.size === 0;
  }

  /** Whether `next` has given every morsel. */
  get isDrained(): boolean {
    return this.exhausted && this.tasks.size === 0 && this.ready.length === 0 && !this.failure;
  }

  hasRoom(bytes: number): boolean {
    return this.allows(this.admitted.size, this.admittedBytes + bytes);
  }

  /** Whether one more may follow `count` things under way. Each slice can have one, however large. */
  allows(count: number, bytes: number): boolean {
    const { limits } = this;
    if (count < limits.slices) return true;
    const most = Math.min(limits.bytes, limits.firstBytes + this.retiredBytes * GROWTH);
    if (count >= limits.morsels || bytes > most) return false;
    return limits.budget.allows(
      Math.max(bytes - this.admittedBytes, 0),
      Math.min(bytes, this.admittedBytes),
    );
  }

  admit(id: string, bytes: number): void {
    this.admitted.set(id, bytes);
    this.admittedBytes += bytes;
    this.limits.budget.countReadAhead(bytes, 1);
  }

  offer(morsel: ScanMorsel): void {
    if (this.ready.push(morsel) === 1) this.events.emit('change');
  }

  /** The scan neither ends nor closes before this I/O does, and fails if it fails. */
  track(work: Promise<void>): void {
    const task = work
      .catch((error) => {
        this.failure ??= { error };
      })
      .then(() => {
        this.tasks.delete(task);
        this.advance();
      });
    this.tasks.add(task);
  }

  retire(id: string): void {
    const bytes = this.admitted.get(id) ?? 0;
    this.admittedBytes -= bytes;
    this.limits.budget.countReadAhead(bytes, -1);
    this.retiredBytes += bytes;
    this.admitted.delete(id);
    this.advance();
  }

  async next(): Promise<readonly ScanMorsel[] | undefined> {
    this.advance();
    while (!this.closed) {
      if (this.failure) throw this.failure.error;
      if (this.ready.length > 0) return this.ready.splice(0);
      if (this.isDrained) break;
      await once(this.events, 'change');
      // All that arrives in this turn of the event loop goes to the slices in one message.
      await endOfTurn();
    }
    return undefined;
  }

  /** Resolves when nothing writes to the pool any more. */
  async close(): Promise<void> {
    this.closed = true;
    this.events.emit('change');
    await Promise.all(this.tasks);
    for (const id of [...this.admitted.keys()]) this.retire(id);
  }

  private advance(): void {
    try {
      if (!this.closed && !this.failure) this.exhausted ||= this.produce();
    } catch (error) {
      this.failure = { error };
    }
    this.events.emit('change');
  }
}
