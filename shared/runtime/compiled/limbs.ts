const LIMB = 2 ** 32;
/** With a high limb this small, the number is exact in a double. */
const MAX_NARROW_HIGH = 2 ** 21 - 1;

// Each step of BigInt arithmetic allocates, so the usual values go by way of a double.

export function joinLimbs(low: number, high: number): bigint {
  if (Math.abs(high) <= MAX_NARROW_HIGH) return BigInt(high * LIMB + (low >>> 0));
  return (BigInt(high) << 32n) | BigInt(low >>> 0);
}

export function lowLimb(value: bigint): number {
  return Number(BigInt.asIntN(32, value));
}

export function highLimb(value: bigint): number {
  return Number(BigInt.asIntN(32, value >> 32n));
}

export function loadInt128(limbs: Int32Array, row: number): bigint {
  const at = row * 4;
  const lower = joinLimbs(limbs[at], limbs[at + 1]);
  const sign = limbs[at + 1] >> 31;
  if (limbs[at + 2] === sign && limbs[at + 3] === sign) return lower;
  return (joinLimbs(limbs[at + 2], limbs[at + 3]) << 64n) | BigInt.asUintN(64, lower);
}

export function storeInt128(limbs: Int32Array, row: number, value: bigint): void {
  const narrow = Number(value);
  if (Number.isSafeInteger(narrow)) {
    limbs[row * 4] = narrow;
    limbs[row * 4 + 1] = Math.floor(narrow / LIMB);
    limbs[row * 4 + 2] = limbs[row * 4 + 3] = narrow < 0 ? -1 : 0;
    return;
  }
  const upper = value >> 64n;
  limbs[row * 4] = lowLimb(value);
  limbs[row * 4 + 1] = highLimb(value);
  limbs[row * 4 + 2] = lowLimb(upper);
  limbs[row * 4 + 3] = highLimb(upper);
}
