import { defined } from '../../../errors/assert.ts';
import type { ArrayType } from '../../../memory/allocator.ts';
import { copyBytes } from '../../../memory/copy-bytes.ts';
import { instancesOf } from '../../../wasm/instantiate.ts';
import { insertValues } from './kernels/bloom-filter.ts';
import { codeStrings, codeWords } from './kernels/dictionary.ts';
import {
  boundIntegers,
  joinStrings,
  packBits,
  resizeIntegers,
  truncateDoubles,
} from './kernels/values.ts';

const instantiate = instancesOf(() => ({
  boundIntegers,
  codeStrings,
  codeWords,
  insertValues,
  joinStrings,
  packBits,
  resizeIntegers,
  truncateDoubles,
}));

type Instance = ReturnType<typeof instantiate>;

/** Only what is touched costs memory. A chunk that may need more gets a memory of its own. */
const USUAL_BYTES = 64 * 2 ** 20;
/** The most that a Wasm memory holds. */
const MAX_BYTES = 2 ** 32;
/** Kernels move whole words and vectors, and so run over the ends of arrays. */
const SLACK_BYTES = 64;

/** The memory in which a thread works on one column chunk. An array's offset is its address. */
class Scratch {
  private usual: Instance | undefined;
  private current: Instance | undefined;
  private top = 0;

  get kernels(): Instance['kernels'] {
    return defined(this.current, 'scratch memory').kernels;
  }

  /** Runs work that allocates at most so many bytes. */
  open<T>(bytes: number, work: () => T): T {
    this.usual ??= instantiate(USUAL_BYTES);
    this.current = bytes <= USUAL_BYTES ? this.usual : instantiate(Math.min(bytes, MAX_BYTES));
    try {
      return this.briefly(work);
    } finally {
      this.current = undefined;
    }
  }

  /** Frees what the work allocated, so that the next finds the same memory in the cache. */
  briefly<T>(work: () => T): T {
    const { top } = this;
    try {
      return work();
    } finally {
      this.top = top;
    }
  }

  /** The contents are arbitrary. */
  allocate<T extends ArrayBufferView>(type: ArrayType<T>, length: number): T {
    const array = new type(defined(this.current, 'scratch memory').buffer, this.top, length);
    this.top += Math.ceil(array.byteLength / 16) * 16 + SLACK_BYTES;
    return array;
  }

  /** The same bits, here. */
  copy<T extends ArrayBufferView>(type: ArrayType<T>, source: ArrayBufferView): T {
    const array = this.allocate(type, source.byteLength / type.BYTES_PER_ELEMENT);
    copyBytes(source, array);
    return array;
  }
}

export const scratch = new Scratch();

export function endOf({ byteOffset, byteLength }: ArrayBufferView): number {
  return byteOffset + byteLength;
}
