// Each function takes the offset of an item's tag. See nested-tags.ts.

import type { Interval } from './datum.ts';
import { BYTES, END, ESCAPE, FLOAT, NULL, OPEN, ZERO } from './nested-tags.ts';

const DOUBLE = new DataView(new ArrayBuffer(8));

/** The offset just past the item. */
export function skipItem(bytes: Uint8Array, start: number): number {
  let at = start;
  let depth = 0;
  do {
    const tag = bytes[at++];
    if (tag === OPEN) depth++;
    else if (tag === END) depth--;
    else if (tag === BYTES) at = bytes.indexOf(END, at) + 1;
    else if (tag === FLOAT) at += 8;
    else if (tag !== NULL) at += Math.abs(tag - ZERO);
  } while (depth > 0);
  return at;
}

/** The number of items inside a list, struct or map. */
export function countItems(bytes: Uint8Array, start: number): number {
  let count = 0;
  for (let at = start + 1; bytes[at] !== END; at = skipItem(bytes, at)) count++;
  return count;
}

/** Exact within 2^53, and beyond it otherwise. */
export function readInteger(bytes: Uint8Array, at: number): number {
  const count = bytes[at] - ZERO;
  const flip = count < 0 ? 0xff : 0;
  let size = 0;
  for (let k = 1; k <= Math.abs(count); k++) size = size * 256 + (bytes[at + k] ^ flip);
  return count < 0 ? -size : size;
}

export function readBigInt(bytes: Uint8Array, at: number): bigint {
  const narrow = readInteger(bytes, at);
  if (Number.isSafeInteger(narrow)) return BigInt(narrow);
  const count = bytes[at] - ZERO;
  const flip = count < 0 ? 0xff : 0;
  let size = 0n;
  for (let k = 1; k <= Math.abs(count); k++) size = (size << 8n) | BigInt(bytes[at + k] ^ flip);
  return count < 0 ? -size : size;
}

export function readFloat(bytes: Uint8Array, at: number): number {
  const flip = bytes[at + 1] < 0x80 ? 0xff : 0;
  for (let k = 0; k < 8; k++) DOUBLE.setUint8(k, bytes[at + 1 + k] ^ flip);
  if (flip === 0) DOUBLE.setUint8(0, bytes[at + 1] & 0x7f);
  return DOUBLE.getFloat64(0);
}

/** Copies a byte string to `out`, which has room for the item, and gives where it ends there. */
export function readBytes(bytes: Uint8Array, start: number, out: Uint8Array, to = 0): number {
  let length = to;
  for (let at = start + 1; bytes[at] !== END; at++) {
    out[length++] = bytes[at] === ESCAPE ? bytes[++at] - 1 : bytes[at];
  }
  return length;
}

export function readInterval(bytes: Uint8Array, start: number): Interval {
  const monthsAt = skipItem(bytes, skipItem(bytes, start + 1));
  const daysAt = skipItem(bytes, monthsAt);
  return {
    months: readInteger(bytes, monthsAt),
    days: readInteger(bytes, daysAt),
    micros: readInteger(bytes, skipItem(bytes, daysAt)),
  };
}
