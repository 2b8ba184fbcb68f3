import { copyBytes } from '../../memory/copy-bytes.ts';
import { type Range, signedRange } from '../../types/range.ts';
import { type FixedClass, LAYOUTS, type ValueArray } from '../../vectors/vector.ts';
import type { Integers } from './integer-forms.ts';
import { narrowIntegers } from './kernels/narrow-integers.ts';

/** The extent of values that were cut short: no class holds it. */
const OVERFLOW = signedRange(129);

function extent(min: number, max: number): Range {
  return { min: BigInt(min), max: BigInt(max) };
}

/** Whether the upper two of four limbs only extend the sign. */
function fitsTwoLimbs({ view, count }: Integers): boolean {
  let excess = 0;
  for (let from = 0; from < count * 16; from += 16) {
    const sign = view.getInt32(from + 4, true) >> 31;
    excess |= (view.getInt32(from + 8, true) ^ sign) | (view.getInt32(from + 12, true) ^ sign);
  }
  return excess === 0;
}

function storeNarrow({ view, count, limbs }: Integers, out: ValueArray): Range {
  const width = limbs === 1 ? 4 : 8;
  const size = out instanceof Int8Array ? 1 : out instanceof Int16Array ? 2 : 4;
  const narrowed = narrowIntegers(view, count, width, size);
  if (!narrowed) return OVERFLOW;
  copyBytes(narrowed.bytes, out);
  return extent(narrowed.min, narrowed.max);
}

/** Drops the upper two of four limbs, in place. Four limbs are never the page's own bytes. */
function toTwoLimbs({ view, count }: Integers): Integers {
  for (let at = 0; at < count * 8; at += 8) {
    view.setInt32(at, view.getInt32(2 * at, true), true);
    view.setInt32(at + 4, view.getInt32(2 * at + 4, true), true);
  }
  return { view, count, limbs: 2 };
}

/** A value beyond 2^53 is rounded, but never back into the safe range. */
function storeInt53({ view, count, limbs }: Integers, out: Float64Array): Range {
  const step = limbs * 4;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let i = 0, from = 0; i < count; i++, from += step) {
    const low = view.getInt32(from, true);
    const high = limbs === 1 ? low >> 31 : view.getInt32(from + 4, true);
    const value = high * 2 ** 32 + (low >>> 0);
    if (value < min) min = value;
    if (value > max) max = value;
    out[i] = value;
  }
  return extent(min, max);
}

function isLess(values: Int32Array, a: number, b: number, stride: number): boolean {
  let limb = stride - 1;
  if (values[a + limb] !== values[b + limb]) return values[a + limb] < values[b + limb];
  do limb--;
  while (limb > 0 && values[a + limb] === values[b + limb]);
  return values[a + limb] >>> 0 < values[b + limb] >>> 0;
}

function storeWide({ view, count, limbs }: Integers, out: Int32Array, stride: number): Range {
  let least = 0;
  let greatest = 0;
  for (let i = 0, at = 0; i < count; i++, at += stride) {
    let word = 0;
    for (let limb = 0; limb < stride; limb++) {
      word = limb < limbs ? view.getInt32((i * limbs + limb) * 4, true) : word >> 31;
      out[at + limb] = word;
    }
    if (isLess(out, at, least, stride)) least = at;
    else if (isLess(out, greatest, at, stride)) greatest = at;
  }
  const valueAt = (at: number) => {
    const words = out.subarray(at, at + stride);
    const unsigned = words.reduceRight((high, word) => (high << 32n) | BigInt(word >>> 0), 0n);
    return BigInt.asIntN(stride * 32, unsigned);
  };
  return { min: valueAt(least), max: valueAt(greatest) };
}

/**
 * Writes one or more values to `out` and gives their true extent. If that is not within the
 * class, what was written is void.
 */
export function storeIntegers(integers: Integers, valueClass: FixedClass, out: ValueArray): Range {
  const { stride } = LAYOUTS[valueClass];
  const isWider = integers.limbs === 4 && stride < 4;
  if (isWider && !fitsTwoLimbs(integers)) return OVERFLOW;
  if (out instanceof Float64Array) return storeInt53(integers, out);
  if (out instanceof Int32Array && stride > 1) return storeWide(integers, out, stride);
  return storeNarrow(isWider ? toTwoLimbs(integers) : integers, out);
}
