import type { Allocator } from '../../memory/allocator.ts';

/** A slice's allowance covers a page of this size, as stored and decompressed. */
export const USUAL_PAGE_BYTES = 16 << 20;
const PAGE_SHARE_OF_POOL = 1 / 8;

/** Pages are decompressed outside the pool, so a node with that pool opens none that is larger. */
export function maxPageBytes(poolBytes: number): number {
  return Math.max(poolBytes * PAGE_SHARE_OF_POOL, 2 * USUAL_PAGE_BYTES);
}

export class PageTooLarge extends Error {
  constructor(
    readonly bytes: number,
    readonly limitBytes: number,
  ) {
    super('a page that is too large');
  }
}

/** One array that the pages of a morsel use in turn, so that it stays in the processor's cache. */
export class Workspace {
  readonly memory: Allocator;
  private array: Int32Array | undefined;
  /** Never touched: it keeps others from the memory that a large page takes outside the pool. */
  private deposit: Uint8Array | undefined;

  constructor(
    memory: Allocator,
    readonly maxPageBytes = Infinity,
  ) {
    this.memory = memory;
  }

  /** Before a page of that size is opened, which ends the life of the last. */
  admitPage(bytes: number): void {
    if (this.deposit) this.memory.free(this.deposit);
    this.deposit = undefined;
    if (bytes > this.maxPageBytes) throw new PageTooLarge(bytes, this.maxPageBytes);
    if (bytes > USUAL_PAGE_BYTES) this.deposit = this.memory.allocate(Uint8Array, bytes);
  }

  /** The same words as the last call gave, unless more are asked for. */
  words(count: number): Int32Array {
    if (!this.array || this.array.length < count) {
      if (this.array) this.memory.free(this.array);
      this.array = this.memory.allocate(Int32Array, count);
    }
    return this.array.subarray(0, count);
  }
}
