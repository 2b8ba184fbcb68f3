// Brings every stored form of an exact type to one: little-endian two's complement, in the SQL
// type's unit. Plain INT32 and INT64 are in that form already, and are not copied.

import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import type { LeafType } from './leaf-types.ts';
import type { Workspace } from './workspace.ts';

export interface Integers {
  readonly view: DataView;
  readonly count: number;
  /** 32-bit limbs a value: 1, 2 or 4. */
  readonly limbs: number;
}

const LIMB = 2 ** 32;
const JULIAN_DAY_OF_1970 = 2_440_588;
/** A day's microseconds are this times 2^13. */
const DAY_ODD_PART = 10_546_875;

function zeroExtend(view: DataView, limbs: number, out: Int32Array): void {
  for (let at = 0, from = 0; at < out.length; at += 2 * limbs) {
    for (let limb = 0; limb < limbs; limb++, from += 4) {
      out[at + limb] = view.getInt32(from, true);
      out[at + limbs + limb] = 0;
    }
  }
}

function fromMillis(view: DataView, width: number, out: Int32Array): void {
  for (let at = 0, from = 0; at < out.length; at += 2, from += width) {
    const low = view.getUint32(from, true) * 1000;
    const stored = width === 8 ? view.getInt32(from + 4, true) : view.getInt32(from, true) >> 31;
    const high = stored * 1000 + Math.floor(low / LIMB);
    expectValid(high === (high | 0), 'a timestamp out of range');
    out[at] = low;
    out[at + 1] = high;
  }
}

function fromNanos(view: DataView, out: Int32Array): void {
  for (let at = 0; at < out.length; at += 2) {
    const high = view.getInt32(at * 4 + 4, true);
    const quotient = Math.floor(high / 1000);
    out[at] = Math.floor(((high - quotient * 1000) * LIMB + view.getUint32(at * 4, true)) / 1000);
    out[at + 1] = quotient;
  }
}

/** Nanoseconds of the day, then the Julian day. */
function fromInt96(view: DataView, out: Int32Array): void {
  for (let at = 0, from = 0; at < out.length; at += 2, from += 12) {
    const nanosHigh = view.getInt32(from + 4, true);
    const microsHigh = Math.floor(nanosHigh / 1000);
    const nanosLeft = (nanosHigh - microsHigh * 1000) * LIMB + view.getUint32(from, true);
    const days = (view.getInt32(from + 8, true) - JULIAN_DAY_OF_1970) * DAY_ODD_PART;
    const daysHigh = Math.floor(days / 2 ** 19);
    const low = (days - daysHigh * 2 ** 19) * 2 ** 13 + Math.floor(nanosLeft / 1000);
    out[at] = low;
    out[at + 1] = daysHigh + microsHigh + Math.floor(low / LIMB);
  }
}

/** Decimals of `width` bytes each, or each after its length if `width` is 0. */
function fromBigEndian(view: DataView, width: number, limbs: number, out: Int32Array): void {
  for (let at = 0, next = 0; at < out.length; at += limbs) {
    const start = width > 0 ? next : next + 4;
    next = start + (width > 0 ? width : view.getUint32(next, true));
    const sign = next > start ? view.getInt8(start) >> 7 : 0;
    let end = next;
    for (let limb = 0; limb < limbs; limb++, end -= 4) {
      let value = sign;
      if (end - 4 >= start) value = view.getInt32(end - 4);
      else for (let byte = start; byte < end; byte++) value = (value << 8) | view.getUint8(byte);
      out[at + limb] = value;
    }
    for (; end > start; end--) {
      const padding = view.getInt8(end - 1) === sign && out[at + limbs - 1] >> 31 === sign;
      expectValid(padding, 'a decimal of over 128 bits');
    }
  }
}

export function integersOf(
  plain: Uint8Array,
  count: number,
  { physical, width, conversion }: LeafType,
  workspace: Workspace,
): Integers {
  const view = viewOf(plain);
  const convert = (limbs: number, fill: (out: Int32Array) => void): Integers => {
    const out = workspace.words(count * limbs);
    fill(out);
    return { view: viewOf(out), count, limbs };
  };
  if (physical === 'INT96') return convert(2, (out) => fromInt96(view, out));
  if (physical.endsWith('BYTE_ARRAY')) {
    const limbs = width > 0 && width <= 8 ? 2 : 4;
    return convert(limbs, (out) => fromBigEndian(view, width, limbs, out));
  }
  const limbs = physical === 'INT64' ? 2 : 1;
  switch (conversion) {
    case 'none':
      return { view, count, limbs };
    case 'unsigned':
      return convert(2 * limbs, (out) => zeroExtend(view, limbs, out));
    case 'millis':
      return convert(2, (out) => fromMillis(view, width, out));
    case 'nanos':
      return convert(2, (out) => fromNanos(view, out));
  }
}

/** Each integer times `factor`, in four limbs. */
export function multiplied(
  { view, count, limbs }: Integers,
  factor: bigint,
  out: Int32Array,
): Integers {
  const products = viewOf(out);
  const approximate = Number(factor);
  for (let index = 0, from = 0; index < count; index++, from += 4 * limbs) {
    const low = view.getInt32(from, true);
    const isSmall = limbs === 1 || (limbs === 2 && view.getInt32(from + 4, true) === low >> 31);
    const product = low * approximate;
    if (isSmall && Number.isSafeInteger(product)) {
      out[4 * index] = product;
      out[4 * index + 1] = Math.floor(product / LIMB);
      out[4 * index + 2] = out[4 * index + 3] = product < 0 ? -1 : 0;
      continue;
    }
    let value = BigInt(view.getInt32(from + 4 * (limbs - 1), true));
    for (let limb = limbs - 2; limb >= 0; limb--) {
      value = (value << 32n) | BigInt(view.getUint32(from + 4 * limb, true));
    }
    value *= factor;
    expectValid(value === BigInt.asIntN(128, value), 'a decimal of over 128 bits');
    products.setBigInt64(16 * index, value, true);
    products.setBigInt64(16 * index + 8, value >> 64n, true);
  }
  return { view: products, count, limbs: 4 };
}
