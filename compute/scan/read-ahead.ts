import { EventEmitter, once } from 'node:events';
import type { ScanMorsel } from './scan.ts';

/** One morsel for a slice to work on, and others on their way. */
const MORSELS_PER_SLICE = 4;
const BYTES_PER_SLICE = 32 * 1024 * 1024;

/** Keeps a bounded number of morsels read, or being read, ahead of the slices. */
export class ReadAhead {
  private readonly events = new EventEmitter();
  private readonly tasks = new Set<Promise<void>>();
  /** The bytes of each morsel that has been admitted and is not yet done. */
  private readonly admitted = new Map<string, number>();
  private admittedBytes = 0;
  private readonly ready: ScanMorsel[] = [];
  private exhausted = false;
  private closed = false;
  private failure: { readonly error: unknown } | undefined;

  /** `produce` starts all the work that it can for now, and says whether none is left to start. */
  constructor(
    private readonly slices: number,
    private readonly produce: () => boolean,
  ) {}

  get isIdle(): boolean {
    return this.admitted.size === 0;
  }

  /** Each slice can have a morsel, however large. */
  hasRoom(bytes: number): boolean {
    const { slices, admitted } = this;
    if (admitted.size < slices) return true;
    const fits = this.admittedBytes + bytes <= slices * BYTES_PER_SLICE;
    return fits && admitted.size < slices * MORSELS_PER_SLICE;
  }

  admit(id: string, bytes: number): void {
    this.admitted.set(id, bytes);
    this.admittedBytes += bytes;
  }

  offer(morsel: ScanMorsel): void {
    this.ready.push(morsel);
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
    this.admittedBytes -= this.admitted.get(id) ?? 0;
    this.admitted.delete(id);
    this.advance();
  }

  async next(): Promise<readonly ScanMorsel[] | undefined> {
    this.advance();
    while (!this.closed) {
      if (this.failure) throw this.failure.error;
      if (this.ready.length > 0) return this.ready.splice(0);
      if (this.exhausted && this.tasks.size === 0) break;
      await once(this.events, 'change');
    }
    return undefined;
  }

  /** Resolves when nothing writes to the pool any more. */
  async close(): Promise<void> {
    this.closed = true;
    this.events.emit('change');
    await Promise.all(this.tasks);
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
