// HyperLogLog: the top bits of a hash choose a register, which keeps the greatest rank (one more
// than the leading zeros) of the other bits. The standard error is about 3%.

const INDEX_BITS = 10;
const RANK_BITS = 32 - INDEX_BITS;
const REGISTERS = 2 ** INDEX_BITS;
/** Ends the count of zeros where the hash does. */
const STOP_BIT = 1 << (INDEX_BITS - 1);

export function emptyRegisters(): Uint8Array {
  return new Uint8Array(REGISTERS);
}

export function addHashes(registers: Uint8Array, hashes: Int32Array): void {
  for (let at = 0; at < hashes.length; at++) {
    const hash = hashes[at];
    const rank = Math.clz32((hash << INDEX_BITS) | STOP_BIT) + 1;
    if (rank > registers[hash >>> RANK_BITS]) registers[hash >>> RANK_BITS] = rank;
  }
}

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
