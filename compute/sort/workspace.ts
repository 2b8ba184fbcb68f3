import { isOutOfMemory } from '../../shared/errors/shoal-error.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import {
  FORCE_SPILL,
  LEAST_OPERATOR_BYTES,
  type MemoryBudget,
} from '../../shared/memory/budget.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { Spill } from '../spill/spill-space.ts';

/** What a sort or a window works with on one thread. */
export interface Workspace {
  readonly memory: Allocator;
  readonly spill: Spill;
  readonly budget: MemoryBudget;
  /** How many slices are at the same work, and so want the same memory at the same time. */
  readonly slices: number;
  readonly counters: Counters;
}

type Room = Pick<Workspace, 'memory' | 'budget' | 'slices'>;

/** Rows this small are held whatever the budget says, unless they need more than a slice's allowance. */
const LEAST_HELD_BYTES = LEAST_OPERATOR_BYTES / 4;
const LEAST_MORE_BYTES = 16 << 20;
/** No array of the pool passes 1 GiB, and a growing one doubles. */
const MAX_HELD_BYTES = 480 << 20;
/** The pool is asked again when the rows have grown by this factor. */
const PROOF_GROWTH = 1.25;
const PAGES_IN_LIMIT = 512;
const MIN_PAGE_BYTES = 64 << 10;
const MAX_PAGE_BYTES = 2 << 20;
const MIN_FAN_IN = FORCE_SPILL ? 3 : 8;
const MAX_FAN_IN = 64;
/** A merge holds a page of each run, its keys, and the rows on their way out. */
const PAGES_PER_RUN = 4;

/** Forced runs and pages start tiny and grow, so that any input has several, and none has millions. */
function forcedBytes(writtenBytes: number): number {
  return (LEAST_OPERATOR_BYTES + writtenBytes) / 4;
}

/** Tells an operator whether its growing rows may stay in memory. */
export class Headroom {
  /** The size of the rows when the pool last proved to have room for them. */
  private provedBytes = 0;

  constructor(private readonly room: Room) {}

  /** `moreBytes` is what rows of `heldBytes` will need beside themselves. */
  allows(heldBytes: number, moreBytes: number, writtenBytes = 0): boolean {
    const { budget, slices, memory } = this.room;
    const least = FORCE_SPILL ? forcedBytes(writtenBytes) : LEAST_HELD_BYTES;
    if (heldBytes <= least && moreBytes <= LEAST_MORE_BYTES) {
      this.provedBytes = 0;
      return true;
    }
    if (heldBytes > MAX_HELD_BYTES || !budget.allows(moreBytes * slices)) return false;
    if (heldBytes >= this.provedBytes && heldBytes < this.provedBytes * PROOF_GROWTH) return true;
    this.provedBytes = heldBytes;
    return hasBlocks(memory, moreBytes, 2 * Math.max(heldBytes, LEAST_HELD_BYTES));
  }
}

/** Free memory may lie in gaps too small for large arrays. Only asking tells, as caches give way. */
function hasBlocks(memory: Allocator, bytes: number, blockBytes: number): boolean {
  const loan = new Loan(memory);
  const has = findsMemory(() => {
    for (let left = bytes; left > 0; left -= blockBytes) {
      loan.allocate(Uint8Array, Math.min(left, blockBytes));
    }
  });
  loan.clear();
  return has;
}

/** False if the pool refuses the work, as it may whatever `Headroom` said: other threads use it too. */
export function findsMemory(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (isOutOfMemory(error)) return false;
    throw error;
  }
}

/** Whether a finished run may wait in memory. A join's later passes each add one, and need room too. */
export function mayKeep({ budget }: Room, bytes: number): boolean {
  return bytes <= LEAST_HELD_BYTES || budget.usedBytes <= budget.limitBytes / 2;
}

/** The size of a tape's next page. */
export function pageBytes({ budget, slices }: Room, writtenBytes = Infinity): number {
  const share = budget.limitBytes / (PAGES_IN_LIMIT * slices);
  const full = Math.min(Math.max(share, MIN_PAGE_BYTES), MAX_PAGE_BYTES);
  return FORCE_SPILL ? Math.min(forcedBytes(writtenBytes), full) : full;
}

/** How many runs may be merged at once. */
export function fanIn(space: Workspace): number {
  const share = space.budget.availableBytes() / space.slices;
  const affordable = Math.floor(share / (PAGES_PER_RUN * pageBytes(space)));
  return Math.min(Math.max(affordable, MIN_FAN_IN), MAX_FAN_IN);
}
