// Writes Parquet's mix of repeated and bit-packed runs, for values of 1 to 16 bits.

import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { endOf, scratch } from './scratch.ts';

/** A shorter repeat costs a reader more in branches than it saves in bytes. A multiple of 8. */
const MIN_REPEAT = 32;

export function writeRepeat(out: ByteWriter, value: number, count: number, width: number): void {
  out.appendVarInt(count << 1);
  out.appendUint8(value & 0xff);
  if (width > 8) out.appendUint8(value >>> 8);
}

function writePacked(out: ByteWriter, values: Uint16Array, width: number): void {
  if (values.length === 0) return;
  const groups = Math.ceil(values.length / 8);
  const packed = scratch.allocate(Uint8Array, groups * width).fill(0);
  scratch.kernels.packBits(values.byteOffset, endOf(values), width, packed.byteOffset);
  out.appendVarInt((groups << 1) | 1);
  out.appendBytes(packed);
}

/** The values lie in `scratch`. */
export function writeRuns(out: ByteWriter, values: Uint16Array, width: number): void {
  let written = 0;
  for (let at = 0; at + MIN_REPEAT <= values.length; ) {
    const value = values[at];
    let end = at + 1;
    while (end < values.length && values[end] === value) end++;
    if (end - at < MIN_REPEAT) {
      at += MIN_REPEAT;
      continue;
    }
    writePacked(out, values.subarray(written, at), width);
    writeRepeat(out, value, end - at, width);
    at = written = end;
  }
  writePacked(out, values.subarray(written), width);
}
