import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { GATHER_VALUES } from '../../../vectors/gather.ts';
import { viewOf } from '../../data-view.ts';
import { scratch } from './scratch.ts';
import { type Dictionary, type Extremes, slotBits, type Values } from './values.ts';

/** Byte strings end to end, as in a text vector. */
export interface Strings {
  readonly bytes: Uint8Array;
  readonly offsets: Int32Array;
  /** Whether they are written without their lengths. */
  readonly isFixed: boolean;
  /** Whether they are numbers in two's complement, highest byte first. */
  readonly isSigned: boolean;
}

/** Values are copied this many bytes at a time, running over their ends. */
const STEP_BYTES = 8;

function compare({ bytes, offsets, isSigned }: Strings, a: number, b: number): number {
  const aStart = offsets[a];
  const bStart = offsets[b];
  const aLength = offsets[a + 1] - aStart;
  const bLength = offsets[b + 1] - bStart;
  const shared = Math.min(aLength, bLength);
  for (let at = 0, flip = isSigned ? 0x80 : 0; at < shared; at++, flip = 0) {
    const difference = (bytes[aStart + at] ^ flip) - (bytes[bStart + at] ^ flip);
    if (difference !== 0) return difference;
  }
  return aLength - bLength;
}

/** Up to four bytes from `at`, with zeros for those from `end` on. */
function wordAt(view: DataView, size: number, at: number, end: number): number {
  if (at + 4 <= size) {
    const missing = 4 - (end - at);
    const shift = (missing & ~(missing >> 31)) << 2;
    return view.getInt32(at, true) & ((-1 >>> shift) >>> shift);
  }
  let word = 0;
  for (let from = end - 1; from >= at; from--) word = (word << 8) | view.getUint8(from);
  return word;
}

/**
 * Fills `codes`, and `firsts` with the string that each new code stands for. Gives their number, or
 * -1 if they overflow. A string's length and its first and last word settle most comparisons.
 */
function codeStrings(strings: Strings, chosen: Int32Array, codes: Uint16Array, firsts: Int32Array) {
  const { bytes, offsets } = strings;
  const view = viewOf(bytes);
  const size = bytes.length;
  const bits = slotBits(firsts.length);
  const slots = scratch.allocate(Uint16Array, 1 << bits).fill(0);
  const keys = scratch.allocate(Int32Array, 4 * firsts.length);
  const mask = slots.length - 1;
  let count = 0;
  for (let place = 0; place < chosen.length; place++) {
    const start = offsets[chosen[place]];
    const end = offsets[chosen[place] + 1];
    const length = end - start;
    const beyond = (length - 4) & ~((length - 4) >> 31);
    const head = wordAt(view, size, start, end);
    const tail = wordAt(view, size, start + beyond, end);
    let hash = Math.imul(head + length, 0x85ebca6b);
    for (let at = 4; at < beyond; at += 4) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ view.getInt32(start + at, true), 0x85ebca6b);
    }
    let slot = Math.imul(hash ^ (hash >>> 15) ^ tail, 0x9e3779b1) >>> -bits;
    let code = slots[slot] - 1;
    for (; code >= 0; slot = (slot + 1) & mask, code = slots[slot] - 1) {
      const key = code << 2;
      if (keys[key] !== head || keys[key + 1] !== tail || keys[key + 2] !== length) continue;
      const other = keys[key + 3];
      let at = 4;
      while (at < beyond && view.getInt32(start + at, true) === view.getInt32(other + at, true)) {
        at += 4;
      }
      if (at >= beyond) break;
    }
    if (code < 0) {
      if (count === firsts.length) return -1;
      code = count++;
      slots[slot] = count;
      firsts[code] = chosen[place];
      keys[4 * code] = head;
      keys[4 * code + 1] = tail;
      keys[4 * code + 2] = length;
      keys[4 * code + 3] = start;
    }
    codes[place] = code;
  }
  return count;
}

/** Some of the strings, by their numbers, so that choosing among them copies no bytes. */
export class ByteValues implements Values {
  readonly count: number;

  constructor(
    private readonly strings: Strings,
    private readonly chosen: Int32Array,
  ) {
    this.count = chosen.length;
  }

  slice(start: number, end: number): Values {
    return new ByteValues(this.strings, this.chosen.subarray(start, end));
  }

  pick(places: Int32Array): Values {
    const picked = scratch.allocate(Int32Array, places.length);
    GATHER_VALUES.int32(this.chosen, places, places.length, picked, 0);
    return new ByteValues(this.strings, picked);
  }

  plainBytes(): number {
    const { chosen } = this;
    const { offsets, isFixed } = this.strings;
    let total = isFixed ? 0 : 4 * chosen.length;
    for (let at = 0; at < chosen.length; at++)
      total += offsets[chosen[at] + 1] - offsets[chosen[at]];
    return total;
  }

  writePlain(out: ByteWriter): void {
    out.ensure(this.plainBytes() + STEP_BYTES);
    const { chosen } = this;
    const { bytes, offsets, isFixed } = this.strings;
    const source = viewOf(bytes);
    const target = out.view;
    const lastStep = bytes.length - STEP_BYTES;
    let to = out.index;
    for (let place = 0; place < chosen.length; place++) {
      const start = offsets[chosen[place]];
      const length = offsets[chosen[place] + 1] - start;
      if (!isFixed) {
        target.setInt32(to, length, true);
        to += 4;
      }
      if (start + length <= lastStep) {
        for (let at = 0; at < length; at += STEP_BYTES) {
          target.setInt32(to + at, source.getInt32(start + at, true), true);
          target.setInt32(to + at + 4, source.getInt32(start + at + 4, true), true);
        }
      } else {
        for (let at = 0; at < length; at++) target.setUint8(to + at, bytes[start + at]);
      }
      to += length;
    }
    out.index = to;
  }

  bytesAt(place: number): Uint8Array {
    const { bytes, offsets } = this.strings;
    return bytes.slice(offsets[this.chosen[place]], offsets[this.chosen[place] + 1]);
  }

  extremes(): Extremes {
    const { strings, chosen } = this;
    let least = 0;
    let greatest = 0;
    for (let at = 1; at < chosen.length; at++) {
      if (compare(strings, chosen[at], chosen[greatest]) > 0) greatest = at;
      else if (compare(strings, chosen[at], chosen[least]) < 0) least = at;
    }
    return { least, greatest, nans: 0 };
  }

  dictionary(maxEntries: number): Dictionary | undefined {
    const codes = scratch.allocate(Uint16Array, this.count);
    const firsts = scratch.allocate(Int32Array, maxEntries);
    const count = codeStrings(this.strings, this.chosen, codes, firsts);
    if (count < 0) return undefined;
    return { entries: new ByteValues(this.strings, firsts.subarray(0, count)), codes };
  }
}
