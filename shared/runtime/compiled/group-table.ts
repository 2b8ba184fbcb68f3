import type { Allocator } from '../../memory/allocator.ts';
import { FORCE_SPILL } from '../../memory/budget.ts';
import { zero } from '../../memory/copy-bytes.ts';
import type { Counters } from '../../task/stream-report.ts';
import { BATCH_ROWS } from '../../vectors/vector.ts';
import type { GroupRoom } from '../segment.ts';
import { type GrowingColumn, grown } from './columns.ts';
import { PreAggregation } from './pre-aggregation.ts';

/** Past this many groups its arrays grow twofold, not fourfold. */
const LARGE_GROUPS = 1 << 18;
/** More slots than this are no longer in a core's own cache. */
const CACHED_SLOTS = 1 << 16;
export const RECENT_SLOTS = 1 << 15;
/** A hash and two slots. */
const GROUP_BYTES = 12;

/**
 * One slice's groups, numbered in order of arrival. Compiled code does the look-ups, by linear
 * probing; this class makes room before each batch, so that no look-up has to.
 */
export class GroupTable {
  /** At most half are taken, each by a group's number plus one, under the top bits of its hash. */
  slots: Int32Array = new Int32Array(0);
  hashes: Int32Array = new Int32Array(0);
  /** Stands in for the slots: by a hash's low bits, the last group that had them, or a stale one. */
  recent: Int32Array = new Int32Array(0);
  groups = 0;
  readonly policy = new PreAggregation();
  /** Keeps V8 from dropping the loads of `prefetch`. */
  protected fetched = 0;
  private readonly columns: GrowingColumn[] = [];
  private readonly memory: Allocator;
  private resizes = 0;
  private clearings = 0;

  /** A partial table may pass on a group several times. Others are cleared after each partition. */
  constructor(
    private readonly isPartial: boolean,
    /** Of the rows that are about to be looked up. */
    readonly batchHashes: Int32Array,
    memory: Allocator,
  ) {
    this.memory = memory;
  }

  /** Adds a column of keys or totals, before the first `reserve`. */
  attach<T extends GrowingColumn>(column: T): T {
    this.columns.push(column);
    return column;
  }

  /** Makes room for up to a batch of new groups. */
  reserve(newGroups: number): void {
    if (this.groups + newGroups <= this.hashes.length) return;
    if (this.groups > 0) this.resizes++;
    const capacity = Math.max(
      this.hashes.length * (this.hashes.length < LARGE_GROUPS ? 4 : 2),
      BATCH_ROWS * 2,
    );
    for (const column of this.columns) column.grow(capacity);
    this.hashes = grown(this.hashes, capacity, this.memory);
    if (this.slots.length > 0) this.memory.free(this.slots);
    this.slots = this.memory.allocate(Int32Array, capacity * 2);
    zero(this.slots);
    if (this.policy.usesTable) placeGroups(this.slots, this.hashes, this.groups);
  }

  /** Reads the batch's first slots in a loop so short that their cache misses overlap. */
  prefetch(rows: number): void {
    const { slots, batchHashes } = this;
    if (slots.length <= CACHED_SLOTS) return;
    const mask = slots.length - 1;
    let fetched = 0;
    for (let at = 0; at < rows; at++) fetched |= slots[batchHashes[at] & mask];
    this.fetched = fetched;
  }

  /** Whether a partial aggregation should pass on its groups. */
  isFull(room: GroupRoom | undefined): boolean {
    return this.policy.isDue(this.groups) || this.outgrows(room);
  }

  outgrows(room: GroupRoom | undefined): boolean {
    const { groups } = this;
    let bytes = groups * GROUP_BYTES;
    for (const column of this.columns) bytes += column.bytesOf(groups);
    // Forced, it would else be full after every batch, and tests would take long.
    const leeway = FORCE_SPILL ? 4 ** this.clearings : 1;
    return bytes > leeway * (room?.partialBytes ?? Infinity);
  }

  clear(): void {
    for (const column of this.columns) column.clear(this.groups);
    if (this.policy.usesTable) zero(this.slots);
    if (this.isPartial) this.policy.passedOn(this.groups);
    if (this.policy.usesRecent && this.recent.length === 0) {
      this.recent = this.memory.allocate(Int32Array, RECENT_SLOTS).fill(0);
    }
    this.groups = 0;
    this.clearings++;
  }

  counters(): Counters {
    const counters = { HashBuckets: this.slots.length, HTResize: this.resizes };
    if (!this.isPartial) return { ...counters, PartitionsCreated: this.clearings };
    const { timesGivenUp } = this.policy;
    return timesGivenUp > 0 ? { ...counters, TablesGivenUp: timesGivenUp } : counters;
  }
}

/** Gives each row the group of the head of its run. */
export function spreadHeads(heads: Int32Array, count: number, groupOf: Int32Array, rows: number) {
  for (let run = 0; run < count; run++) {
    const end = run + 1 < count ? heads[run + 1] : rows;
    const group = groupOf[heads[run]];
    for (let at = heads[run] + 1; at < end; at++) groupOf[at] = group;
  }
}

function placeGroups(slots: Int32Array, hashes: Int32Array, groups: number): void {
  const mask = slots.length - 1;
  for (let group = 0; group < groups; group++) {
    let slot = hashes[group] & mask;
    while (slots[slot] !== 0) slot = (slot + 1) & mask;
    slots[slot] = (hashes[group] & ~mask) | (group + 1);
  }
}
