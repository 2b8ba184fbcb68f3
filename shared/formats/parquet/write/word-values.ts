import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { copyBytes } from '../../../memory/copy-bytes.ts';
import { GATHER_VALUES } from '../../../vectors/gather.ts';
import { scratch } from './scratch.ts';
import { type Dictionary, type Extremes, slotBits, type Values } from './values.ts';

export type WordType = 'BOOLEAN' | 'INT32' | 'INT64' | 'FLOAT' | 'DOUBLE';

function extremesOfInt32(words: Int32Array): Extremes {
  let least = 0;
  let greatest = 0;
  for (let at = 1, min = words[0], max = min; at < words.length; at++) {
    const value = words[at];
    if (value < min) {
      min = value;
      least = at;
    } else if (value > max) {
      max = value;
      greatest = at;
    }
  }
  return { least, greatest, nans: 0 };
}

function extremesOfInt64(words: Int32Array): Extremes {
  let least = 0;
  let greatest = 0;
  // With its top bit flipped, an unsigned word compares as a signed one.
  let minLow = words[0] ^ (1 << 31);
  let minHigh = words[1];
  let maxLow = minLow;
  let maxHigh = minHigh;
  for (let at = 2; at < words.length; at += 2) {
    const low = words[at] ^ (1 << 31);
    const high = words[at + 1];
    if (high === minHigh ? low < minLow : high < minHigh) {
      minLow = low;
      minHigh = high;
      least = at;
    } else if (high === maxHigh ? low > maxLow : high > maxHigh) {
      maxLow = low;
      maxHigh = high;
      greatest = at;
    }
  }
  return { least: least / 2, greatest: greatest / 2, nans: 0 };
}

function extremesOfFloats(floats: Float32Array | Float64Array): Extremes {
  let least = -1;
  let greatest = -1;
  let nans = 0;
  for (let at = 0, min = Infinity, max = -Infinity; at < floats.length; at++) {
    const value = floats[at];
    if (value <= min) {
      min = value;
      least = at;
    }
    if (value >= max) {
      max = value;
      greatest = at;
    }
    if (Number.isNaN(value)) nans++;
  }
  return { least, greatest, nans };
}

/** Fills `codes`, and `entries` with each new value. Gives their number, or -1 if they overflow. */
function codeWords(words: Int32Array, stride: number, codes: Uint16Array, entries: Int32Array) {
  const maxEntries = entries.length / stride;
  const bits = slotBits(maxEntries);
  const slots = scratch.allocate(Uint16Array, 1 << bits).fill(0);
  const mask = slots.length - 1;
  const last = stride - 1;
  let count = 0;
  for (let place = 0, at = 0; place < codes.length; place++, at += stride) {
    const low = words[at];
    const high = words[at + last];
    let slot = Math.imul(low + Math.imul(high ^ (high >>> 15), 0x2c1b3c6c), 0x9e3779b1) >>> -bits;
    let code = slots[slot] - 1;
    while (
      code >= 0 &&
      (entries[code << last] !== low || entries[(code << last) + last] !== high)
    ) {
      slot = (slot + 1) & mask;
      code = slots[slot] - 1;
    }
    if (code < 0) {
      if (count === maxEntries) return -1;
      code = count++;
      slots[slot] = count;
      entries[code << last] = low;
      entries[(code << last) + last] = high;
    }
    codes[place] = code;
  }
  return count;
}

/** Numbers as their bits, in one word or two each. A boolean takes a word until it is written. */
export class WordValues implements Values {
  readonly count: number;
  private readonly stride: number;

  constructor(
    private readonly type: WordType,
    private readonly words: Int32Array,
  ) {
    this.stride = type === 'INT64' || type === 'DOUBLE' ? 2 : 1;
    this.count = words.length / this.stride;
  }

  slice(start: number, end: number): Values {
    return new WordValues(this.type, this.words.subarray(start * this.stride, end * this.stride));
  }

  pick(places: Int32Array): Values {
    const picked = scratch.allocate(Int32Array, places.length * this.stride);
    const gather = this.stride === 1 ? GATHER_VALUES.int32 : GATHER_VALUES.int64;
    gather(this.words, places, places.length, picked, 0);
    return new WordValues(this.type, picked);
  }

  plainBytes(): number {
    return this.type === 'BOOLEAN' ? Math.ceil(this.count / 8) : this.words.byteLength;
  }

  writePlain(out: ByteWriter): void {
    const { words } = this;
    const size = this.plainBytes();
    out.ensure(size);
    const target = new Uint8Array(out.buffer, out.index, size);
    out.index += size;
    if (this.type === 'BOOLEAN') {
      target.fill(0);
      for (let at = 0; at < words.length; at++) target[at >>> 3] |= words[at] << (at & 7);
    } else {
      copyBytes(words, target);
    }
  }

  bytesAt(place: number): Uint8Array {
    const bytes = new Uint8Array(this.type === 'BOOLEAN' ? 1 : 4 * this.stride);
    for (let at = 0; at < bytes.length; at++) {
      bytes[at] = this.words[place * this.stride + (at >> 2)] >> (8 * (at & 3));
    }
    return bytes;
  }

  extremes(): Extremes {
    const { type, words, count } = this;
    if (type === 'INT64') return extremesOfInt64(words);
    if (type !== 'FLOAT' && type !== 'DOUBLE') return extremesOfInt32(words);
    const { buffer, byteOffset } = words;
    return extremesOfFloats(
      type === 'FLOAT'
        ? new Float32Array(buffer, byteOffset, count)
        : new Float64Array(buffer, byteOffset, count),
    );
  }

  dictionary(maxEntries: number): Dictionary | undefined {
    if (this.type === 'BOOLEAN') return undefined;
    const codes = scratch.allocate(Uint16Array, this.count);
    const entries = scratch.allocate(Int32Array, maxEntries * this.stride);
    const count = codeWords(this.words, this.stride, codes, entries);
    if (count < 0) return undefined;
    return { entries: new WordValues(this.type, entries).slice(0, count), codes };
  }
}
