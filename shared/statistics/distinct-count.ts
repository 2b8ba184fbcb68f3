// HyperLogLog: the top bits of a hash choose a register, which keeps the greatest rank (one more
// than the leading zeros) of the other bits. The standard error is about 3%.

export const INDEX_BITS = 10;
export const REGISTERS = 2 ** INDEX_BITS;

export function mergeRegisters(a: Uint8Array, b: Uint8Array): Uint8Array {
  return a.map((rank, index) => Math.max(rank, b[index]));
}

/** What the empty registers add to the harmonic sum, by their share. */
function weightOfEmpty(share: number): number {
  let sum = share;
  for (let power = share * share, factor = 1; power > 0; power *= power, factor *= 2) {
    sum += power * factor;
  }
  return sum;
}

/** Ertl's estimator, which has no bias at small counts and so needs no second method for them. */
export function countDistinct(registers: Uint8Array): number {
  let empty = 0;
  let sum = 0;
  for (const rank of registers) {
    if (rank === 0) empty++;
    else sum += 1 / (1 << rank);
  }
  if (empty === REGISTERS) return 0;
  return REGISTERS ** 2 / (2 * Math.LN2 * (sum + REGISTERS * weightOfEmpty(empty / REGISTERS)));
}
