// Parquet's mix of repeated and bit-packed runs, which holds levels, dictionary codes and booleans.

import { readVarInt } from 'hyparquet/src/thrift.js';
import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';

/** The widest value that one 32-bit load covers wherever in a byte it starts. */
const MAX_FAST_WIDTH = 25;
/** From here on, a call of `fill` beats a loop. */
const LONG_RUN = 64;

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

/** Unpacks values of `width` bits from byte `start` into `out[from..to]`. Gives the greatest. */
export function unpackBits(
  view: DataView,
  start: number,
  width: number,
  out: Int32Array,
  from: number,
  to: number,
): number {
  const mask = ~(-1 << width);
  // Near the end of the page, a whole word cannot be loaded.
  const loadable = Math.floor(((view.byteLength - start - 4) * 8) / width);
  const fastEnd =
    width > MAX_FAST_WIDTH || !(loadable > 0) ? from : Math.min(to, from + loadable) | 0;
  let greatest = 0;
  let bit = 0;
  let at = from;
  for (; at < fastEnd; at++) {
    const value = (view.getInt32(start + (bit >>> 3), true) >> (bit & 7)) & mask;
    if (value > greatest) greatest = value;
    out[at] = value;
    bit = (bit + width) | 0;
  }
  for (; at < to; at++) {
    out[at] = bitsAt(view, start, bit, width);
    greatest = Math.max(greatest, out[at] >>> 0);
    bit += width;
  }
  return greatest;
}

/** Fills `out`, and gives the greatest value. */
export function decodeHybrid(bytes: Uint8Array, width: number, out: Int32Array): number {
  expectValid(width <= 32, 'an impossible bit width');
  if (width === 0) {
    out.fill(0);
    return 0;
  }
  const view = viewOf(bytes);
  const reader = { view, offset: 0 };
  let greatest = 0;
  for (let at = 0; at < out.length; ) {
    const header = readVarInt(reader);
    const length = header >>> 1;
    const end = Math.min(out.length, at + (header & 1 ? length * 8 : length));
    if (header & 1) {
      greatest = Math.max(greatest, unpackBits(view, reader.offset, width, out, at, end));
      reader.offset += length * width;
    } else {
      const value = bitsAt(view, reader.offset, 0, width);
      if (end > at) greatest = Math.max(greatest, value >>> 0);
      if (end - at >= LONG_RUN) out.fill(value, at, end);
      else for (let row = at; row < end; row++) out[row] = value;
      reader.offset += (width + 7) >>> 3;
    }
    at = end;
  }
  return greatest;
}

/** Whether one-bit levels begin with a run of `count` ones: the usual page, without NULLs. */
export function isAllOnes(levels: Uint8Array, count: number): boolean {
  const reader = { view: viewOf(levels), offset: 0 };
  const header = readVarInt(reader);
  return (header & 1) === 0 && header >>> 1 >= count && levels[reader.offset] === 1;
}
