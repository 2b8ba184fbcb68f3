import type { Allocator, ArrayType } from './allocator.ts';

/** Arrays of another allocator that go back together, even if only views of them were kept. */
export class Loan implements Allocator {
  private readonly arrays = new Set<ArrayBufferView>();

  constructor(private readonly lender: Allocator) {}

  allocate<T extends ArrayBufferView>(type: ArrayType<T>, length: number): T {
    const array = this.lender.allocate(type, length);
    this.arrays.add(array);
    return array;
  }

  free(array: ArrayBufferView): void {
    if (this.arrays.delete(array)) this.lender.free(array);
  }

  clear(): void {
    for (const array of this.arrays) this.free(array);
  }
}
