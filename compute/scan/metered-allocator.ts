import type { Allocator, ArrayType } from '../../shared/memory/allocator.ts';
import { PAGE_BYTES } from '../../shared/memory/page-table.ts';

/** Counts what a column holds, for the cache's budget. */
export class MeteredAllocator implements Allocator {
  private bytes = 0;

  constructor(private readonly memory: Allocator) {}

  get heldBytes(): number {
    return Math.ceil(this.bytes / PAGE_BYTES) * PAGE_BYTES;
  }

  allocate<T extends ArrayBufferView>(type: ArrayType<T>, length: number): T {
    this.bytes += length * type.BYTES_PER_ELEMENT;
    return this.memory.allocate(type, length);
  }

  free(array: ArrayBufferView): void {
    this.bytes -= array.byteLength;
    this.memory.free(array);
  }
}
