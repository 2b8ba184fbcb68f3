import { type Allocator, type ArrayType, HEAP } from '../../../memory/allocator.ts';

/** Enough for any fixed-width chunk. Only what is touched costs memory. */
const BYTES = 16 * 2 ** 20;

/** The arrays in which a thread works on one column chunk. Fresh ones would cost page faults. */
class Scratch implements Allocator {
  private buffer: ArrayBuffer | undefined;
  private top = 0;
  private numbers = new Int32Array(0);

  allocate<T extends ArrayBufferView>(type: ArrayType<T>, length: number): T {
    const start = this.top;
    const end = start + Math.ceil((length * type.BYTES_PER_ELEMENT) / 8) * 8;
    if (end > BYTES) return HEAP.allocate(type, length);
    this.top = end;
    this.buffer ??= new ArrayBuffer(BYTES);
    return new type(this.buffer, start, length);
  }

  free(): void {}

  /** Ends the life of all that was allocated. */
  reset(): void {
    this.top = 0;
  }

  /** 0, 1, 2 and so on. They must not be changed. */
  countingUp(length: number): Int32Array {
    if (this.numbers.length < length) {
      this.numbers = new Int32Array(2 * length);
      for (let at = 0; at < this.numbers.length; at++) this.numbers[at] = at;
    }
    return this.numbers.subarray(0, length);
  }
}

export const scratch = new Scratch();
