import { isUtf8 } from 'node:buffer';
import type { Allocator } from '../../memory/allocator.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import { Arena } from './kernels/arena.ts';
import type { LeafType } from './leaf-types.ts';

/** Values are copied this many bytes at a time, running over their ends. */
const STEP_BYTES = 8;

function copyValue(source: DataView, from: number, length: number, target: DataView, to: number) {
  if (from + length + STEP_BYTES > source.byteLength) {
    for (let k = 0; k < length; k++) target.setUint8(to + k, source.getUint8(from + k));
    return;
  }
  for (let k = 0; k < length; k += STEP_BYTES) {
    target.setInt32(to + k, source.getInt32(from + k, true), true);
    target.setInt32(to + k + 4, source.getInt32(from + k + 4, true), true);
  }
}

/** The bytes and offsets of a text vector, as they grow. */
export class TextEntries {
  readonly offsets: Int32Array;
  private readonly memory: Allocator;
  private buffer: Uint8Array;
  private count = 0;

  constructor(maxCount: number, expectedBytes: number, memory: Allocator) {
    this.memory = memory;
    this.offsets = memory.allocate(Int32Array, maxCount + 1);
    this.offsets[0] = 0;
    this.buffer = memory.allocate(Uint8Array, Math.max(0, expectedBytes) + STEP_BYTES);
  }

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.offsets[this.count]);
  }

  appendPlain(plain: Uint8Array, count: number, { type, width }: LeafType): void {
    expectValid(plain.length >= count * (width || 4), 'too few values');
    if (width > 0) {
      const ends = Int32Array.from({ length: count }, (_, index) => (index + 1) * width);
      this.appendJoined(plain.subarray(0, count * width), ends);
      return;
    }
    const arena = Arena.for(plain, plain.length + count * 4);
    const from = arena.hold(plain);
    const base = this.offsets[this.count];
    const to = arena.reserve(plain.length);
    const ends = arena.reserve(count * 4);
    const length = arena.kernels.joinValues(
      from,
      from + plain.length,
      to,
      ends,
      ends + count * 4,
      base,
    );
    expectValid(length >= 0, 'a text longer than its page');
    const joined = arena.bytesAt(to, length);
    expectValid(type.kind !== 'varchar' || isUtf8(joined), 'text that is not UTF-8');
    this.reserve(length);
    copyBytes(joined, this.buffer, base);
    copyBytes(arena.wordsAt(ends, count), this.offsets, 4 * (this.count + 1));
    this.count += count;
  }

  /** Values that lie end to end, and where in `bytes` each ends. */
  appendJoined(bytes: Uint8Array, ends: ArrayLike<number>): void {
    const base = this.offsets[this.count];
    this.reserve(bytes.length);
    copyBytes(bytes, this.buffer, base);
    for (let i = 0; i < ends.length; i++) this.offsets[++this.count] = base + ends[i];
  }

  appendFrom(dictionary: TextEntries, codes: Int32Array): void {
    const starts = dictionary.offsets;
    let total = 0;
    for (let i = 0; i < codes.length; i++) total += starts[codes[i] + 1] - starts[codes[i]];
    this.reserve(total);
    const source = viewOf(dictionary.buffer);
    const target = viewOf(this.buffer);
    const offsets = this.offsets.subarray(this.count);
    for (let i = 0, to = offsets[0]; i < codes.length; i++) {
      const length = starts[codes[i] + 1] - starts[codes[i]];
      copyValue(source, starts[codes[i]], length, target, to);
      to += length;
      offsets[i + 1] = to;
    }
    this.count += codes.length;
  }

  free(): void {
    this.memory.free(this.offsets);
    this.memory.free(this.buffer);
  }

  private reserve(extraBytes: number): void {
    const needed = this.offsets[this.count] + extraBytes + STEP_BYTES;
    if (needed <= this.buffer.length) return;
    // Room for the pages to come, at the mean size so far but at most twice the need.
    const filled = Math.max(0.5, this.count / (this.offsets.length - 1));
    const size = this.count === 0 ? needed : Math.ceil(needed / filled);
    const grown = this.memory.allocate(Uint8Array, size);
    copyBytes(this.bytes, grown);
    this.memory.free(this.buffer);
    this.buffer = grown;
  }
}
