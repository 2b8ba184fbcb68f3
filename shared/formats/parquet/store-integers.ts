import { type Range, signedRange } from '../../types/range.ts';
import { type FixedClass, LAYOUTS, type ValueArray } from '../../vectors/vector.ts';
import type { Integers } from './integer-forms.ts';
import type { Workspace } from './workspace.ts';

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

function storeInt32({ view, count, limbs }: Integers, out: Int32Array): Range {
  const step = limbs * 4;
  let min = view.getInt32(0, true);
  let max = min;
  let excess = 0;
  for (let i = 0, from = 0; i < count; i++, from += step) {
    const value = view.getInt32(from, true);
    if (limbs > 1) excess |= view.getInt32(from + 4, true) ^ (value >> 31);
    if (value < min) min = value;
    if (value > max) max = value;
    out[i] = value;
  }
  return excess === 0 ? extent(min, max) : OVERFLOW;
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
export function storeIntegers(
  integers: Integers,
  valueClass: FixedClass,
  out: ValueArray,
  workspace: Workspace,
): Range {
  const { stride } = LAYOUTS[valueClass];
  if (integers.limbs === 4 && stride < 4 && !fitsTwoLimbs(integers)) return OVERFLOW;
  if (out instanceof Float64Array) return storeInt53(integers, out);
  if (out instanceof Int32Array) {
    return stride === 1 ? storeInt32(integers, out) : storeWide(integers, out, stride);
  }
  // The integers may lie in these very words; each is read before it is overwritten.
  const words = workspace.words(integers.count);
  const range = storeInt32(integers, words);
  out.set(words);
  return range;
}
