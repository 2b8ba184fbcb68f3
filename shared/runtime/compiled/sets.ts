import { bytesOfDatum, type Datum } from '../../types/datum.ts';
import { hashText } from '../../vectors/hash.ts';
import type { BitSet } from '../masks/row-mask.ts';
import { equalText } from './compare.ts';
import { highLimb, lowLimb } from './limbs.ts';

// The lists of IN, one class for each way that a value lies in variables. `has` gives 0 or 1.

const MAX_DENSE_SPAN = 1 << 16;

function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** For floats and BigInts. A Set agrees with SQL on NaN and -0. */
export class ValueSet {
  private readonly members: ReadonlySet<Datum>;

  constructor(list: readonly Datum[]) {
    this.members = new Set(list);
  }

  has(value: number | bigint): number {
    return +this.members.has(value);
  }
}

export class NarrowSet {
  private readonly min: number;
  private readonly dense: Uint8Array;
  private readonly sparse: ReadonlySet<number> | null;

  constructor(list: readonly bigint[]) {
    const values = list.map(Number).filter(Number.isSafeInteger);
    values.sort((a, b) => a - b);
    this.min = values[0] ?? 0;
    const span = (values.at(-1) ?? 0) - this.min + 1;
    this.sparse = span > MAX_DENSE_SPAN ? new Set(values) : null;
    this.dense = new Uint8Array(this.sparse ? 0 : span);
    if (!this.sparse) for (const value of values) this.dense[value - this.min] = 1;
  }

  has(value: number): number {
    if (this.sparse !== null) return +this.sparse.has(value);
    const index = value - this.min;
    return index >= 0 && index < this.dense.length ? this.dense[index | 0] : 0;
  }
}

/** Undefined if the list is empty, or its values are far apart. */
export function bitSetOf(list: readonly bigint[]): BitSet | undefined {
  const values = Float64Array.from(list, Number).sort();
  const [min, max] = [values[0], values[values.length - 1]];
  if (!(max - min + 1 < MAX_DENSE_SPAN)) return undefined;
  const bits = new Int32Array(((max - min + 1) >>> 5) + 1);
  for (const value of values) bits[(value - min) >>> 5] |= 1 << (value - min);
  return { bits, min, max };
}

export class Int64Set {
  private readonly highsByLow = new Map<number, number[]>();

  constructor(list: readonly bigint[]) {
    for (const value of list) {
      if (BigInt.asIntN(64, value) === value)
        addTo(this.highsByLow, lowLimb(value), highLimb(value));
    }
  }

  has(low: number, high: number): number {
    return this.highsByLow.get(low)?.includes(high) ? 1 : 0;
  }
}

const OUTLINES = 1 << 12;

/** From a text's length and its two ends. */
function outlineOf(bytes: Uint8Array, start: number, end: number): number {
  if (start === end) return 0;
  return (((end - start) << 9) ^ (bytes[start] << 5) ^ bytes[end - 1]) & (OUTLINES - 1);
}

export class TextSet {
  private readonly membersByHash = new Map<number, Uint8Array[]>();
  /** Turns most other values away before they are hashed. */
  private readonly outlines = new Uint8Array(OUTLINES);

  constructor(list: readonly (string | Uint8Array)[]) {
    for (const member of list.map(bytesOfDatum)) {
      addTo(this.membersByHash, hashText(member, 0, member.length), member);
      this.outlines[outlineOf(member, 0, member.length)] = 1;
    }
  }

  has(bytes: Uint8Array, start: number, end: number): number {
    if (this.outlines[outlineOf(bytes, start, end)] === 0) return 0;
    const candidates = this.membersByHash.get(hashText(bytes, start, end));
    if (candidates === undefined) return 0;
    for (const member of candidates) {
      if (equalText(member, 0, member.length, bytes, start, end)) return 1;
    }
    return 0;
  }
}
