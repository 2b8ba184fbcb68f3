import { ShoalError } from '../../errors/shoal-error.ts';

/** The largest whose factorial has at most 38 digits. */
const MAX_FACTORIAL = 33;

export function commonDivisor(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : commonDivisor(b, a % b);
}

export function wideCommonDivisor(a: bigint, b: bigint): bigint {
  if (b !== 0n) return wideCommonDivisor(b, a % b);
  return a < 0n ? -a : a;
}

export function commonMultiple(a: number, b: number): number {
  return a === 0 ? 0 : Math.abs((a / commonDivisor(a, b)) * b);
}

export function wideCommonMultiple(a: bigint, b: bigint): bigint {
  const multiple = a === 0n ? 0n : (a / wideCommonDivisor(a, b)) * b;
  return multiple < 0n ? -multiple : multiple;
}

export function factorial(n: number): bigint {
  if (n < 0 || n > MAX_FACTORIAL) {
    const message = `factorial takes a number from 0 to ${MAX_FACTORIAL}, not ${n}`;
    throw new ShoalError('numericValueOutOfRange', message);
  }
  return n === 0 ? 1n : BigInt(n) * factorial(n - 1);
}

export function countSetBits(limb: number): number {
  let count = 0;
  for (let rest = limb; rest !== 0; rest &= rest - 1) count++;
  return count;
}

// The limbs of a shifted 64-bit integer. JavaScript's shifts count modulo 32, so the bits that cross
// between limbs move in two steps, lest a shift by 32 be one by 0.

export function lowShiftedLeft(low: number, _high: number, count: number): number {
  return count & 32 ? 0 : low << count;
}

export function highShiftedLeft(low: number, high: number, count: number): number {
  return count & 32 ? low << count : (high << count) | ((low >>> 1) >>> ~count);
}

export function lowShiftedRight(low: number, high: number, count: number): number {
  return count & 32 ? high >> count : (low >>> count) | ((high << 1) << ~count);
}

export function highShiftedRight(_low: number, high: number, count: number): number {
  return high >> (count & 32 ? 31 : count);
}
