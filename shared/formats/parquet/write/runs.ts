// Writes Parquet's mix of repeated and bit-packed runs, for values of 1 to 16 bits.

import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';

/** A shorter repeat costs a reader more in branches than it saves in bytes. A multiple of 8. */
const MIN_REPEAT = 32;

export function writeRepeat(out: ByteWriter, value: number, count: number, width: number): void {
  out.appendVarInt(count << 1);
  out.appendUint8(value & 0xff);
  if (width > 8) out.appendUint8(value >>> 8);
}

function writePacked(
  out: ByteWriter,
  values: Uint16Array,
  start: number,
  end: number,
  width: number,
) {
  if (start === end) return;
  const groups = (end - start + 7) >>> 3;
  out.appendVarInt((groups << 1) | 1);
  out.ensure(groups * width + 4);
  const { view } = out;
  const stop = out.index + groups * width;
  let to = out.index;
  let pending = 0;
  for (let at = start, bits = 0; at < end; at++) {
    pending |= values[at] << bits;
    bits += width;
    view.setInt32(to, pending, true);
    to += bits >> 3;
    pending >>= bits & ~7;
    bits &= 7;
  }
  for (; to < stop; to++, pending = 0) view.setUint8(to, pending);
  out.index = stop;
}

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
    writePacked(out, values, written, at, width);
    writeRepeat(out, value, end - at, width);
    at = written = end;
  }
  writePacked(out, values, written, values.length, width);
}
