// CI runs a seeded sample of the long suites. `npm run test:long` sets SHOAL_FULL, and runs them whole.

export const IS_FULL = process.env.SHOAL_FULL === '1';

const SEED = Number(process.env.SHOAL_FUZZ_SEED ?? 1);

/**
 * Whether the case of this index runs: one in every `parts` does, and so many seeds in a row leave none
 * out. Set-ups that each take another `turn` share out the cases between them.
 */
export function isSampled(index: number, parts: number, turn = 0): boolean {
  return IS_FULL || (index + SEED + turn) % parts === 0;
}

export function sample<T>(items: readonly T[], parts: number, turn = 0): T[] {
  return items.filter((_, index) => isSampled(index, parts, turn));
}
