import type { Local } from '../wasm/assemble.ts';
import { type Code, i32 } from '../wasm/instructions.ts';
import { STIRRING_FACTOR, WORD_FACTOR } from './hash.ts';

/** A hash with its upper bits folded into its lower ones. */
export const folded = (hash: Local, bits: number): Code => i32.xor(hash, i32.shr(hash, bits));

/** `hashInt32` of a local, which it changes. */
export function hashOfLocal(hash: Local): Code {
  return [
    hash.set(i32.mul(folded(hash, 16), WORD_FACTOR)),
    hash.set(i32.mul(folded(hash, 15), STIRRING_FACTOR)),
    folded(hash, 16),
  ];
}
