import { ShoalError } from '../errors/shoal-error.ts';
import { formatByteSize } from './byte-size.ts';
import type { Ledger } from './ledger.ts';
import { PAGE_BYTES } from './page-table.ts';

/** For tests: every budget is spent from the start, so a few rows take the paths of billions. */
export const FORCE_SPILL = process.env.SHOAL_FORCE_SPILL === '1';

/** What an operator may hold whatever its budget says: with less it would spill too finely. */
export const LEAST_OPERATOR_BYTES = FORCE_SPILL ? 256 : 2 << 20;

/** Budgets end here. The rest is for the morsels in hand, and for the gaps between blocks. */
export const BUDGETED_SHARE = 3 / 4;
/** Saved rows leave the rest of a query's limit to the operators that will read them. */
const SAVED_SHARE = 1 / 3;
/** The last of the pool is for queries within their grants, or so small that they are no cause. */
const KEPT_SHARE = 1 / 16;
/** A slice cannot work in less than a decoded row group, however low the query's limit. */
const WORKING_BYTES_PER_SLICE = 64 << 20;

/**
 * What one query may hold on one node, as any thread sees it. All the query's scopes are charged to
 * it. Whatever can spill asks it before growing. What cannot is refused only as a last resort.
 */
export class MemoryBudget {
  constructor(
    readonly account: number,
    private readonly ledger: Ledger,
    private readonly poolBytes: number,
  ) {}

  get usedBytes(): number {
    return this.ledger.read(this.account).used * PAGE_BYTES;
  }

  /** Without what scans read ahead, which is only as much as there is room for. */
  get peakBytes(): number {
    return this.ledger.read(this.account).peak * PAGE_BYTES;
  }

  /** What it holds beyond its grant. */
  get borrowedBytes(): number {
    const { used, grant } = this.ledger.read(this.account);
    return Math.max(used - grant, 0) * PAGE_BYTES;
  }

  /** The most that it could hold on an idle node. Unlike the rest, this does not change. */
  get limitBytes(): number {
    return this.ledger.read(this.account).cap * PAGE_BYTES;
  }

  /**
   * How much more the query may take now, on all its threads together: the rest of its grant, and
   * what no query holds or was granted. Cached columns count as free, since they give way.
   */
  availableBytes(): number {
    if (FORCE_SPILL) return 0;
    const { used, grant, cap } = this.ledger.read(this.account);
    const node = this.ledger.totals();
    const budgeted = this.budgetedPages();
    const entitled = Math.max(grant - used, 0) + Math.max(budgeted - node.spokenFor, 0);
    const pages = Math.min(entitled, budgeted - node.used, Math.floor(cap * BUDGETED_SHARE) - used);
    return Math.max(pages, 0) * PAGE_BYTES;
  }

  /** Whether an operator that holds `heldBytes` may take `moreBytes`, or must spill first. */
  allows(moreBytes: number, heldBytes = 0): boolean {
    if (heldBytes + moreBytes <= LEAST_OPERATOR_BYTES) return true;
    return Math.max(moreBytes, 1) <= this.availableBytes();
  }

  /** Whether queries have borrowed memory that others have since been granted. */
  get isNodeOverdrawn(): boolean {
    return this.ledger.totals().spokenFor > this.budgetedPages();
  }

  /** About the size of its saved rows that are in memory. */
  get savedBytes(): number {
    return this.ledger.countSaved(this.account, 0) * 1024;
  }

  /** On the main thread. `sign` is -1 once the bytes are freed. */
  countReadAhead(bytes: number, sign: 1 | -1): void {
    this.ledger.countReadAhead(this.account, sign * Math.ceil(bytes / PAGE_BYTES));
  }

  countSaved(bytes: number): void {
    this.ledger.countSaved(this.account, Math.trunc(bytes / 1024));
  }

  /** Whether a buffer that has `heldBytes` in memory may keep more rows there. They then count. */
  keepSaved(bytes: number, heldBytes: number): boolean {
    if (FORCE_SPILL) return false;
    const hasRoom = this.savedBytes + bytes <= this.limitBytes * SAVED_SHARE;
    if (!hasRoom || !this.allows(bytes, heldBytes)) return false;
    this.countSaved(bytes);
    return true;
  }

  /** The error for a block that would take the query far past its limit, if this one would. */
  overLimit(pages: number): ShoalError | undefined {
    const { used, cap, ceiling } = this.ledger.read(this.account);
    if (used + pages <= ceiling) return undefined;
    const limit = formatByteSize(cap * PAGE_BYTES);
    const message = `out of memory: the query needs more than its memory_limit of ${limit} for what cannot be spilled`;
    return new ShoalError('outOfMemory', message, {
      hint: 'Raise memory_limit, or lower threads.',
    });
  }

  /** Whether the block would come from what is kept so that one query cannot fail the others. */
  wouldStarveOthers(pages: number): boolean {
    const { used, grant } = this.ledger.read(this.account);
    const poolPages = this.poolBytes / PAGE_BYTES;
    const kept = poolPages * KEPT_SHARE;
    return used + pages > grant + kept && this.ledger.totals().used + pages > poolPages - kept;
  }

  /** Only the main thread may call this, and `close`. */
  setLimits(grantBytes: number, limitBytes = Infinity, slices = 1): void {
    const cap = Math.ceil(Math.min(limitBytes, this.poolBytes) / PAGE_BYTES);
    const grant = Math.min(Math.ceil(grantBytes / PAGE_BYTES), cap);
    const ceiling = Math.min(
      (limitBytes + slices * WORKING_BYTES_PER_SLICE) / PAGE_BYTES,
      2 ** 31 - 1,
    );
    this.ledger.setLimits(this.account, { grant, cap, ceiling });
  }

  /** Every owner that is charged to it must have been released. */
  close(): void {
    this.ledger.close(this.account);
  }

  private budgetedPages(): number {
    return Math.floor((this.poolBytes * BUDGETED_SHARE) / PAGE_BYTES);
  }
}
