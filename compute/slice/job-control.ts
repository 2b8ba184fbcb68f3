import type { Allocator } from '../../shared/memory/allocator.ts';

const NEXT_MORSEL = 0;
const STOPPED = 1;
const UNREAD_BYTES = 2;
const WORDS = 3;

/** A segment pauses while the leader has this much of its output still to pull. */
const MAX_UNREAD_BYTES = 4 << 20;

/** The words that the threads of a job share, so that they need no message per morsel or batch. */
export class JobControl {
  static create(memory: Allocator): JobControl {
    return new JobControl(memory.allocate(Int32Array, WORDS).fill(0));
  }

  /** This thread's own. */
  turnEndsAt = Infinity;

  constructor(readonly words: Int32Array) {}

  /** Whether a slice must leave the job, for now or for good. */
  isTurnOver(): boolean {
    return this.isStopped() || performance.now() >= this.turnEndsAt;
  }

  /** The number of a morsel that no other slice has, among the first `known`. */
  claim(known: number): number | undefined {
    for (;;) {
      const next = Atomics.load(this.words, NEXT_MORSEL);
      if (next >= known) return undefined;
      if (Atomics.compareExchange(this.words, NEXT_MORSEL, next, next + 1) === next) return next;
    }
  }

  claimed(): number {
    return Atomics.load(this.words, NEXT_MORSEL);
  }

  stop(): void {
    Atomics.store(this.words, STOPPED, 1);
  }

  isStopped(): boolean {
    return Atomics.load(this.words, STOPPED) === 1;
  }

  addOutput(bytes: number): void {
    Atomics.add(this.words, UNREAD_BYTES, Math.min(bytes, MAX_UNREAD_BYTES));
  }

  /** Says whether that made room, so that paused slices must be woken. */
  removeOutput(bytes: number): boolean {
    const removed = Math.min(bytes, MAX_UNREAD_BYTES);
    const before = Atomics.sub(this.words, UNREAD_BYTES, removed);
    return before >= MAX_UNREAD_BYTES && before - removed < MAX_UNREAD_BYTES;
  }

  isOutputFull(): boolean {
    return Atomics.load(this.words, UNREAD_BYTES) >= MAX_UNREAD_BYTES;
  }
}
