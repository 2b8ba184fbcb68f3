import type { Allocator } from '../../memory/allocator.ts';

/** One array that the pages of a morsel use in turn, so that it stays in the processor's cache. */
export class Workspace {
  readonly memory: Allocator;
  private array: Int32Array | undefined;

  constructor(memory: Allocator) {
    this.memory = memory;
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
