// The whole hashes of a join's keys, by open addressing. Zero marks a free slot, so that one hash
// counts as present.

export function addKeyHash(table: Int32Array, hash: number): void {
  const mask = table.length - 1;
  let slot = hash & mask;
  while (table[slot] !== 0 && table[slot] !== hash) slot = (slot + 1) & mask;
  table[slot] = hash;
}

/** 0 or 1. An empty table stands for one that was too large to make. */
export function mayHaveKeyHash(table: Int32Array, hash: number): number {
  const mask = table.length - 1;
  if (mask < 0 || hash === 0) return 1;
  let slot = hash & mask;
  while (table[slot] !== 0 && table[slot] !== hash) slot = (slot + 1) & mask;
  return +(table[slot] === hash);
}
