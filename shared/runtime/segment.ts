import type { Allocator } from '../memory/allocator.ts';
import type { Counters } from '../task/stream-report.ts';
import type { Constant } from '../task/stream-task.ts';
import type { Batch, Selection } from '../vectors/vector.ts';
import type { Seat } from './compiled/desk.ts';
import type { JoinTable, KeyFilter } from './join-table.ts';

/** Starts the name of each generated function that loops over batches rather than rows. */
export const DRIVER_PREFIX = 'drive';

/** What one slice's aggregation may hold. Arrays grow in steps, so they may take a few times more. */
export interface GroupRoom {
  /** A partial aggregation passes on its groups at this size. */
  readonly partialBytes: number;
  /** The most that an aggregate may collect. A whole number. */
  readonly listBytes: number;
}

interface SegmentInputs {
  readonly constants: readonly Constant[];
  readonly tables: readonly JoinTable[];
  readonly keyFilters: readonly KeyFilter[];
  /** Freed by the caller once the instance is done. */
  readonly memory: Allocator;
  readonly room?: GroupRoom;
}

/**
 * Work that its caller may pause or drop at any yield. It yields after every batch: rows for the
 * sink, or undefined if that batch gave none. It throws a `ShoalError` or a `Miss`.
 */
export type Resumable = Generator<Selection | undefined, void, void>;

/** Takes the numbers of some rows, in order: the first `count` of the array. */
type Sieve = (rows: Int32Array, count: number) => void;

/** One slice's run of a compiled segment. One `Resumable` is under way at a time. */
export interface SegmentInstance {
  /** Set if it keeps row numbers on its thread's desk. */
  readonly seat?: Seat;
  /**
   * Feeds rows `start` to `end` of a batch of any size. A morsel may take several pushes. With a
   * `sieve`, the rows that pass the first step, a filter, go there and no further.
   */
  push(batch: Batch, start: number, end: number, sieve?: Sieve): Resumable;
  endMorsel(): Resumable;
  /** Called once, after the last morsel. A slice that took no morsel need not open or finish. */
  finish(): Resumable;
  /** For each compiled step, in order. */
  counters(): Counters[];
  /** If the first step is a filter: the rows that it has dropped, in sieves too. */
  dropped?(): number | undefined;
}

export interface SegmentModule {
  open(inputs: SegmentInputs): SegmentInstance;
}
