import { GATHER_VALUES } from '../../../vectors/gather.ts';
import { KEY_BYTES } from './kernels/dictionary.ts';
import { endOf, scratch } from './scratch.ts';
import { codingArguments, type Dictionary, type Extremes, type Values } from './values.ts';

/** Byte strings end to end, as in a text vector. */
export interface Strings {
  /** From `offsets[0]` on. */
  readonly bytes: Uint8Array;
  readonly offsets: Int32Array;
  /** Whether they are written without their lengths. */
  readonly isFixed: boolean;
  /** Whether they are numbers in two's complement, highest byte first. */
  readonly isSigned: boolean;
}

function compare({ bytes, offsets, isSigned }: Strings, a: number, b: number): number {
  const aStart = offsets[a] - offsets[0];
  const bStart = offsets[b] - offsets[0];
  const aLength = offsets[a + 1] - offsets[a];
  const bLength = offsets[b + 1] - offsets[b];
  const shared = Math.min(aLength, bLength);
  for (let at = 0, flip = isSigned ? 0x80 : 0; at < shared; at++, flip = 0) {
    const difference = (bytes[aStart + at] ^ flip) - (bytes[bStart + at] ^ flip);
    if (difference !== 0) return difference;
  }
  return aLength - bLength;
}

/** The numbers of the least and the greatest. Most strings are neither by their first byte. */
function findExtremes(strings: Strings, chosen: Int32Array): [number, number] {
  const { bytes, offsets } = strings;
  const base = offsets[0];
  const flip = strings.isSigned ? 0x80 : 0;
  let least = chosen[0];
  let greatest = least;
  for (let at = 0, low = 0xff, high = 0; at < chosen.length; at++) {
    const string = chosen[at];
    const start = offsets[string];
    const first = start < offsets[string + 1] ? bytes[start - base] ^ flip : 0;
    if (first <= low && compare(strings, string, least) <= 0) {
      least = string;
      low = first;
    }
    if (first >= high && compare(strings, string, greatest) >= 0) {
      greatest = string;
      high = first;
    }
  }
  return [least, greatest];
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

  plain(): Uint8Array {
    const plain = scratch.allocate(Uint8Array, this.plainBytes());
    scratch.kernels.joinStrings(
      ...this.addresses(),
      this.strings.isFixed ? 0 : 4,
      plain.byteOffset,
    );
    return plain;
  }

  extremes(): Extremes {
    const { bytes, offsets } = this.strings;
    const [least, greatest] = findExtremes(this.strings, this.chosen).map((string) =>
      bytes.slice(offsets[string] - offsets[0], offsets[string + 1] - offsets[0]),
    );
    return { range: [least, greatest], nans: 0 };
  }

  dictionary(maxEntries: number): Dictionary | undefined {
    const codes = scratch.allocate(Uint16Array, this.count);
    const keys = scratch.allocate(Uint8Array, maxEntries * KEY_BYTES);
    const firsts = scratch.allocate(Int32Array, maxEntries);
    const count = scratch.kernels.codeStrings(
      ...this.addresses(),
      keys.byteOffset,
      firsts.byteOffset,
      ...codingArguments(maxEntries, codes),
    );
    if (count < 0) return undefined;
    return { entries: new ByteValues(this.strings, firsts.subarray(0, count)), codes };
  }

  /** The first arguments of a kernel over strings. */
  private addresses(): number[] {
    const { bytes, offsets } = this.strings;
    const { chosen } = this;
    return [chosen.byteOffset, endOf(chosen), offsets.byteOffset, bytes.byteOffset - offsets[0]];
  }
}
