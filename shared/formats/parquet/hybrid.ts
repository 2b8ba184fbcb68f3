// Parquet's mix of repeated and bit-packed runs, which holds levels, dictionary codes and booleans.

import { readVarInt } from 'hyparquet/src/thrift.js';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import { Arena } from './kernels/arena.ts';
import { narrowIntegers } from './kernels/narrow-integers.ts';

/** The widest value that one 32-bit load covers wherever in a byte it starts. */
const MAX_FAST_WIDTH = 25;

/** Up to 32 bits, read byte by byte. */
export function bitsAt(view: DataView, start: number, bit: number, width: number): number {
  let value = 0;
  for (let taken = 0; taken < width; ) {
    const shift = (bit + taken) & 7;
    value |= (view.getUint8(start + ((bit + taken) >>> 3)) >>> shift) << taken;
    taken += 8 - shift;
  }
  return width === 32 ? value : value & ~(-1 << width);
}

/** Unpacks values of `width` bits from byte `start` into `out[from..to]`. */
export function unpackBits(
  view: DataView,
  start: number,
  width: number,
  out: Int32Array,
  from: number,
  to: number,
): void {
  const mask = ~(-1 << width);
  // Near the end of the page, a whole word cannot be loaded.
  const loadable = Math.floor(((view.byteLength - start - 4) * 8) / width);
  const fastEnd =
    width > MAX_FAST_WIDTH || !(loadable > 0) ? from : Math.min(to, from + loadable) | 0;
  let bit = 0;
  let at = from;
  for (; at < fastEnd; at++) {
    out[at] = (view.getInt32(start + (bit >>> 3), true) >> (bit & 7)) & mask;
    bit = (bit + width) | 0;
  }
  for (; at < to; at++) {
    out[at] = bitsAt(view, start, bit, width);
    bit += width;
  }
}

/** One or more values. They last until the next page is opened. */
export function decodeHybrid(bytes: Uint8Array, width: number, count: number): Int32Array {
  expectValid(width <= 32, 'an impossible bit width');
  const arena = Arena.for(bytes, count * 4);
  const from = arena.hold(bytes);
  const to = arena.reserve(count * 4);
  if (width === 0) return arena.wordsAt(to, count).fill(0);
  const filled = arena.kernels.expandRuns(from, from + bytes.length, width, to, to + count * 4);
  expectValid(filled, 'too few values');
  return arena.wordsAt(to, count);
}

/** The low bytes of words that must lie between 0 and `greatest`. */
export function checkedWords(words: Int32Array, size: 1 | 2, greatest: number, fault: string) {
  const narrowed = narrowIntegers(words, words.length, 4, size);
  expectValid(narrowed && narrowed.min >= 0 && narrowed.max <= greatest, fault);
  return narrowed.bytes;
}

export function levelWidth(greatest: number): number {
  return 32 - Math.clz32(greatest);
}

/** Fills `out`; with zeros, if there are no levels. */
export function decodeLevels(
  runs: Uint8Array | undefined,
  greatest: number,
  out: Uint8Array,
): void {
  if (!runs) {
    out.fill(0);
    return;
  }
  const levels = decodeHybrid(runs, levelWidth(greatest), out.length);
  copyBytes(checkedWords(levels, 1, greatest, 'an impossible level'), out);
}

/** Rewrites the obsolete BIT_PACKED levels, which begin at each byte's top, as runs of one. */
export function runsOfPackedLevels(bytes: Uint8Array, width: number, count: number): Uint8Array {
  const runs = new Uint8Array(2 * count);
  for (let index = 0, bit = 0; index < count; index++, bit += width) {
    const pair = (bytes[bit >>> 3] << 8) | (bytes[(bit >>> 3) + 1] ?? 0);
    runs[2 * index] = 1 << 1;
    runs[2 * index + 1] = (pair >> (16 - width - (bit & 7))) & ~(-1 << width);
  }
  return runs;
}

/** Whether one-bit levels begin with a run of `count` ones: the usual page, without NULLs. */
export function isAllOnes(levels: Uint8Array, count: number): boolean {
  const reader = { view: viewOf(levels), offset: 0 };
  const header = readVarInt(reader);
  return (header & 1) === 0 && header >>> 1 >= count && levels[reader.offset] === 1;
}
