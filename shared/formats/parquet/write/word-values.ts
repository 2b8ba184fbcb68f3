import { GATHER_VALUES } from '../../../vectors/gather.ts';
import { endOf, scratch } from './scratch.ts';
import { codingArguments, type Dictionary, type Extremes, type Values } from './values.ts';

type WordType = 'BOOLEAN' | 'INT32' | 'INT64' | 'FLOAT' | 'DOUBLE';

function extremesOfFloats(floats: Float32Array | Float64Array): Extremes {
  let least = Infinity;
  let greatest = -Infinity;
  let nans = 0;
  for (let at = 0; at < floats.length; at++) {
    const value = floats[at];
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    if (Number.isNaN(value)) nans++;
  }
  if (nans === floats.length) return { range: undefined, nans };
  const type = floats instanceof Float32Array ? Float32Array : Float64Array;
  const stored = (value: number) => new Uint8Array(type.of(value).buffer);
  // The two zeros are equal, but some readers order them.
  return { range: [stored(least || -0), stored(greatest || 0)], nans };
}

function packedBooleans(words: Int32Array): Uint8Array {
  const bits = scratch.allocate(Uint8Array, Math.ceil(words.length / 8)).fill(0);
  for (let at = 0; at < words.length; at++) bits[at >>> 3] |= words[at] << (at & 7);
  return bits;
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

  plain(): Uint8Array {
    const { buffer, byteOffset, byteLength } = this.words;
    if (this.type === 'BOOLEAN') return packedBooleans(this.words);
    return new Uint8Array(buffer, byteOffset, byteLength);
  }

  plainBytes(): number {
    return this.type === 'BOOLEAN' ? Math.ceil(this.count / 8) : this.words.byteLength;
  }

  extremes(): Extremes {
    const { type, words, stride, count } = this;
    const { buffer, byteOffset } = words;
    if (type === 'FLOAT') return extremesOfFloats(new Float32Array(buffer, byteOffset, count));
    if (type === 'DOUBLE') return extremesOfFloats(new Float64Array(buffer, byteOffset, count));
    const both = scratch.allocate(Uint8Array, 16);
    scratch.kernels.boundIntegers(byteOffset, endOf(words), 4 * stride, both.byteOffset);
    const size = type === 'BOOLEAN' ? 1 : 4 * stride;
    return { range: [both.slice(0, size), both.slice(8, 8 + size)], nans: 0 };
  }

  dictionary(maxEntries: number): Dictionary | undefined {
    const { type, words, stride } = this;
    if (type === 'BOOLEAN') return undefined;
    const codes = scratch.allocate(Uint16Array, this.count);
    const entries = scratch.allocate(Int32Array, maxEntries * stride);
    const count = scratch.kernels.codeWords(
      words.byteOffset,
      endOf(words),
      4 * stride,
      entries.byteOffset,
      ...codingArguments(maxEntries, codes),
    );
    if (count < 0) return undefined;
    return { entries: new WordValues(type, entries.subarray(0, count * stride)), codes };
  }
}
