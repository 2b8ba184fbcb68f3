import { copyBytes } from '../../../memory/copy-bytes.ts';
import { instancesOf } from '../../../wasm/instantiate.ts';
import { USUAL_PAGE_BYTES } from '../workspace.ts';
import { SURVEY_BYTES, unsnappy } from './snappy.ts';
import { expandRuns, joinRanges, joinValues, lookUp, narrow } from './values.ts';

const instantiate = instancesOf(() => ({
  unsnappy,
  expandRuns,
  joinRanges,
  joinValues,
  lookUp1: lookUp(1),
  lookUp2: lookUp(2),
  lookUp4: lookUp(4),
  lookUp8: lookUp(8),
  narrow4to1: narrow(4, 1),
  narrow4to2: narrow(4, 2),
  narrow4to4: narrow(4, 4),
  narrow8to1: narrow(8, 1),
  narrow8to2: narrow(8, 2),
  narrow8to4: narrow(8, 4),
}));

/** Only what is touched costs memory. A larger page gets an arena of its own. */
const USUAL_BYTES = 2 * USUAL_PAGE_BYTES;
/** Kernels move whole vectors, and so run over the ends of arrays. */
const SLACK_BYTES = 128;

let usual: Arena | undefined;

/**
 * The memory in which a thread's kernels work on the current page. It is the same for every page, so
 * it stays in the processor's cache.
 */
export class Arena {
  readonly kernels: ReturnType<typeof instantiate>['kernels'];
  readonly buffer: ArrayBuffer;
  private top = SURVEY_BYTES;

  /** Ends the life of all that the last page left here. */
  static turnPage(): void {
    if (usual) usual.top = SURVEY_BYTES;
  }

  /** An arena that can take `input`, and a few arrays of `bytes` in all. */
  static for(input: ArrayBufferView, bytes: number): Arena {
    usual ??= new Arena(USUAL_BYTES);
    const needed = input.byteLength + bytes + 8 * SLACK_BYTES;
    return usual.top + needed <= USUAL_BYTES ? usual : new Arena(SURVEY_BYTES + needed);
  }

  private constructor(bytes: number) {
    ({ kernels: this.kernels, buffer: this.buffer } = instantiate(bytes));
  }

  /** The address of so many free bytes. */
  reserve(bytes: number): number {
    const address = this.top;
    this.top += Math.ceil(bytes / 16) * 16 + SLACK_BYTES;
    return address;
  }

  /** The address of the input, which is copied here unless it lies here. */
  hold(input: ArrayBufferView): number {
    if (input.buffer === this.buffer) return input.byteOffset;
    const address = this.reserve(input.byteLength);
    copyBytes(input, this.bytesAt(address, input.byteLength));
    return address;
  }

  bytesAt(address: number, length: number): Uint8Array {
    return new Uint8Array(this.buffer, address, length);
  }

  wordsAt(address: number, length: number): Int32Array {
    return new Int32Array(this.buffer, address, length);
  }
}
