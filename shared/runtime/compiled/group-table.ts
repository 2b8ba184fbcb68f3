import type { Allocator } from '../../memory/allocator.ts';
import { FORCE_SPILL } from '../../memory/budget.ts';
import type { Counters } from '../../task/stream-report.ts';
import { BATCH_ROWS } from '../../vectors/vector.ts';
import type { GroupRoom } from '../segment.ts';
import { type GrowingColumn, grown } from './columns.ts';

/** A partial aggregation passes on its groups at this many, to stay in the processor's cache. */
const MAX_PARTIAL_GROUPS = 250_000;
/** A hash and two slots. */
const GROUP_BYTES = 12;

/**
 * One slice's groups, numbered in order of arrival. Compiled code does the look-ups, by linear
 * probing; this class makes room before each batch, so that no look-up has to.
 */
export class GroupTable {
  /** A slot holds a group's number plus one, or zero. At most half are taken. */
  slots: Int32Array = new Int32Array(0);
  hashes: Int32Array = new Int32Array(0);
  groups = 0;
  private readonly columns: GrowingColumn[] = [];
  private readonly memory: Allocator;
  private resizes = 0;
  private clearings = 0;

  constructor(memory: Allocator) {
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
    const capacity = Math.max(this.hashes.length * 4, BATCH_ROWS * 2);
    for (const column of this.columns) column.grow(capacity);
    this.hashes = grown(this.hashes, capacity, this.memory);
    if (this.slots.length > 0) this.memory.free(this.slots);
    this.slots = this.memory.allocate(Int32Array, capacity * 2).fill(0);
    placeGroups(this.slots, this.hashes, this.groups);
  }

  /** Whether a partial aggregation should pass on its groups. */
  isFull(room: GroupRoom | undefined): boolean {
    const { groups } = this;
    let bytes = groups * GROUP_BYTES;
    for (const column of this.columns) bytes += column.bytesOf(groups);
    // Forced, it would else be full after every batch, and tests would take long.
    const leeway = FORCE_SPILL ? 4 ** this.clearings : 1;
    return groups >= MAX_PARTIAL_GROUPS || bytes > leeway * (room?.partialBytes ?? Infinity);
  }

  clear(): void {
    for (const column of this.columns) column.clear(this.groups);
    this.slots.fill(0);
    this.groups = 0;
    this.clearings++;
  }

  /** A table that makes whole groups is cleared after each partition of its input. */
  counters(makesWholeGroups: boolean): Counters {
    const counters = { HashBuckets: this.slots.length, HTResize: this.resizes };
    return makesWholeGroups ? { ...counters, PartitionsCreated: this.clearings } : counters;
  }
}

function placeGroups(slots: Int32Array, hashes: Int32Array, groups: number): void {
  const mask = slots.length - 1;
  for (let group = 0; group < groups; group++) {
    let slot = hashes[group] & mask;
    while (slots[slot] !== 0) slot = (slot + 1) & mask;
    slots[slot] = group + 1;
  }
}
