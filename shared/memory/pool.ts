import { ShoalError } from '../errors/shoal-error.ts';
import type { Allocator, ArrayType } from './allocator.ts';
import { createSlab, type Slab, WASM_PAGE_BYTES } from './annex.ts';
import { MemoryBudget } from './budget.ts';
import { Ledger, NO_ACCOUNT } from './ledger.ts';
import { accountOf, PAGE_BYTES, PageTable, type Zones } from './page-table.ts';

/** With its annex, a slab has to fit WebAssembly's 32-bit addresses. */
const SLAB_BYTES = 15 * 2 ** 28;
const MAX_ARRAY_BYTES = 2 ** 30;
const SLAB_PAGES = SLAB_BYTES / PAGE_BYTES;
/** Arrays up to this size share pages. */
const SMALL_BYTES = PAGE_BYTES / 4;
const ALIGNMENT = 16;
/** If other queries hold this much when one finds no room, it is worth running again. */
const CROWDED_SHARE = 1 / 8;

/**
 * Cached columns keep to one half, or they would leave only small gaps when they go. Queries have
 * the pages before and after it. Both start in the first slab: a kernel sees one slab at a time.
 */
function zonesOf(pages: number): Zones {
  const half = pages >>> 1;
  const cached = Math.min(half, SLAB_PAGES / 3);
  return [0, cached, cached + pages - half];
}

/** What another thread needs to open the same pool. */
export interface PoolHandle {
  readonly slabs: readonly Slab[];
  readonly pageTable: SharedArrayBuffer;
  readonly ledger: SharedArrayBuffer;
  readonly bytes: number;
}

/** One thread's way to allocate for an owner. */
export interface Scope extends Allocator {
  readonly owner: number;
  /** Frees what came from this very scope, which stays usable. Cheaper than `release`. */
  clear(): void;
  /** Frees all that the owner holds, on every thread. */
  release(): void;
}

/** Follows the pages that some scopes of one thread take and free. */
export class PoolMeter {
  peakBytes = 0;
  takenBytes = 0;
  private heldBytes = 0;

  /** `bytes` is negative for a block that is freed. */
  count(bytes: number): void {
    this.heldBytes += bytes;
    this.takenBytes += Math.max(bytes, 0);
    this.peakBytes = Math.max(this.peakBytes, this.heldBytes);
  }
}

/**
 * A node's memory: fixed shared slabs, handed out in runs of pages and returned explicitly. The
 * garbage collector cannot do this job, since it does not feel the weight of shared memory.
 */
export class Pool {
  /** Asked to free some bytes when the pool is spent. Says whether another try is worthwhile. */
  reclaim: (bytes: number) => boolean = () => false;
  private readonly ledger: Ledger;
  private readonly zones: Zones;
  private readonly pages: PageTable;
  private readonly slabs: readonly ArrayBuffer[];

  /** Only address space is taken: a page costs nothing until it is touched. */
  static create(bytes: number): Pool {
    const total = Math.ceil(bytes / WASM_PAGE_BYTES) * WASM_PAGE_BYTES;
    const slabs = Array.from({ length: Math.ceil(total / SLAB_BYTES) }, (_, index) =>
      createSlab(Math.min(total - index * SLAB_BYTES, SLAB_BYTES)),
    );
    const pageTable = new SharedArrayBuffer(PageTable.bytesFor(total / PAGE_BYTES));
    return new Pool({
      slabs,
      pageTable,
      ledger: new SharedArrayBuffer(Ledger.BYTES),
      bytes: total,
    });
  }

  constructor(readonly handle: PoolHandle) {
    this.ledger = new Ledger(handle.ledger);
    const pages = handle.bytes / PAGE_BYTES;
    this.zones = zonesOf(pages);
    this.pages = new PageTable(handle.pageTable, pages, this.zones, this.ledger);
    this.slabs = handle.slabs.map((slab) => slab.buffer);
  }

  /** Where queries' memory starts. */
  get firstSlab(): ArrayBuffer {
    return this.slabs[0];
  }

  /** Without an owner, makes one that no thread has used, and that no query pays for. */
  scope(owner = this.pages.newOwner(NO_ACCOUNT), meter?: PoolMeter): Scope {
    return new PoolScope(owner, this.pages, (bytes) => this.claim(bytes, owner), meter);
  }

  /** A scope of a new owner, whose pages are charged to the budget on every thread. */
  scopeIn(budget: MemoryBudget): Scope {
    return this.scope(this.pages.newOwner(budget.account));
  }

  /** For a new query, on the main thread. It starts with no grant, and no limit but the pool. */
  openBudget(): MemoryBudget {
    const budget = new MemoryBudget(this.ledger.open(), this.ledger, this.handle.bytes);
    budget.setLimits(0);
    return budget;
  }

  budgetOf(owner: number): MemoryBudget {
    return new MemoryBudget(accountOf(owner), this.ledger, this.handle.bytes);
  }

  /** The size of the cached columns that are in use, and so cannot give way to queries. */
  setPinnedBytes(bytes: number): void {
    this.ledger.setPinned(Math.ceil(bytes / PAGE_BYTES));
  }

  release(owner: number): void {
    this.pages.freeAll(owner);
  }

  usedBytes(): number {
    return this.pages.pagesInUse() * PAGE_BYTES;
  }

  /** At most this much of it is resident. */
  touchedBytes(): number {
    return this.pages.pagesTouched() * PAGE_BYTES;
  }

  usedBytesBeside(owners: readonly number[]): number {
    return this.pages.pagesBeside(owners) * PAGE_BYTES;
  }

  private claim(bytes: number, owner: number): Block {
    const count = Math.ceil(bytes / PAGE_BYTES);
    const budget = accountOf(owner) === NO_ACCOUNT ? undefined : this.budgetOf(owner);
    const refusal = budget?.overLimit(count);
    if (refusal) throw refusal;
    if (bytes > MAX_ARRAY_BYTES) throw this.exhausted(bytes, owner);
    const [, cached, beyond] = this.zones;
    do {
      if (budget?.wouldStarveOthers(count)) continue;
      const preferred = budget
        ? (this.claimFrom(0, cached, count, owner) ??
          this.claimFrom(beyond, Infinity, count, owner))
        : this.claimFrom(cached, beyond, count, owner);
      const block = preferred ?? this.claimFrom(0, Infinity, count, owner);
      if (block) return block;
    } while (this.reclaim(bytes));
    throw this.exhausted(bytes, owner);
  }

  private claimFrom(from: number, to: number, count: number, owner: number): Block | undefined {
    const last = Math.min(to, this.handle.bytes / PAGE_BYTES);
    for (let first = from - (from % SLAB_PAGES); first < last; first += SLAB_PAGES) {
      const slab = this.slabs[first / SLAB_PAGES];
      const end = Math.min(first + SLAB_PAGES, last);
      const page = this.pages.claim(count, owner, Math.max(from, first), end);
      if (page === undefined) continue;
      const offset = (page - first) * PAGE_BYTES;
      return { page, slab, offset, bytes: count * PAGE_BYTES, usedBytes: 0, arrays: 0 };
    }
    return undefined;
  }

  private exhausted(bytes: number, owner: number): ShoalError {
    const othersBytes = this.ledger.usedByOthers(accountOf(owner)) * PAGE_BYTES;
    const mib = (count: number) => `${Math.ceil(count / 2 ** 20)} MiB`;
    const reason =
      bytes > MAX_ARRAY_BYTES
        ? `no array can be larger than ${mib(MAX_ARRAY_BYTES)}`
        : `${mib(this.usedBytes())} of the node's ${mib(this.handle.bytes)} are in use`;
    return new ShoalError('outOfMemory', `out of memory: ${mib(bytes)} are needed, but ${reason}`, {
      hint: 'Start the nodes with a higher --memory-limit.',
      isTransient: bytes <= MAX_ARRAY_BYTES && othersBytes > this.handle.bytes * CROWDED_SHARE,
    });
  }
}

/** A run of pages that holds one large array, or several small ones. */
interface Block {
  readonly page: number;
  readonly slab: ArrayBuffer;
  readonly offset: number;
  readonly bytes: number;
  usedBytes: number;
  arrays: number;
}

class PoolScope implements Scope {
  private readonly blocks = new Map<ArrayBufferView, Block>();
  /** Where the next small array goes. */
  private shared: Block | undefined;

  constructor(
    readonly owner: number,
    private readonly pages: PageTable,
    private readonly claim: (bytes: number) => Block,
    private readonly meter: PoolMeter | undefined,
  ) {}

  allocate<T extends ArrayBufferView>(type: ArrayType<T>, length: number): T {
    const bytes = Math.ceil((length * type.BYTES_PER_ELEMENT) / ALIGNMENT) * ALIGNMENT;
    const block = bytes > SMALL_BYTES ? this.claim(bytes) : this.sharedBlock(bytes);
    const array = new type(block.slab, block.offset + block.usedBytes, length);
    block.usedBytes += bytes;
    if (block.arrays++ === 0) this.meter?.count(block.bytes);
    this.blocks.set(array, block);
    return array;
  }

  free(array: ArrayBufferView): void {
    const block = this.blocks.get(array);
    if (!block) return;
    this.blocks.delete(array);
    if (--block.arrays > 0) return;
    if (block === this.shared) this.shared = undefined;
    this.meter?.count(-block.bytes);
    this.pages.free(block.page, this.owner);
  }

  clear(): void {
    for (const array of this.blocks.keys()) this.free(array);
  }

  release(): void {
    this.blocks.clear();
    this.shared = undefined;
    this.pages.freeAll(this.owner);
  }

  private sharedBlock(bytes: number): Block {
    if (!this.shared || this.shared.usedBytes + bytes > PAGE_BYTES) {
      this.shared = this.claim(PAGE_BYTES);
    }
    return this.shared;
  }
}
