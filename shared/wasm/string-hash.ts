import type { Declare } from './assemble.ts';
import { type Code, I64, i32, i64, repeatWhile, select, when } from './instructions.ts';

/** Three words cover a string of up to this many bytes. */
export const COVERED_BYTES = 24;

const FACTOR = i64.constant(0x9e3779b97f4a7c15n);

/**
 * Code that hashes the `length` bytes at `start`, and may read eight past them. It takes the first,
 * middle and last `words`, so that a short string costs no branch on its length. The top of
 * `hash`'s 64 bits are the best.
 */
export function stringHash(declare: Declare, start: Code, length: Code) {
  const [hash, mask, ...words] = Array.from({ length: 5 }, () => declare(I64));
  const [last, at] = [declare(), declare()];
  const mixIn = (word: Code) =>
    hash.set(i64.mul(i64.xor(i64.rotateLeft(hash, i64.constant(29n)), word), FACTOR));
  const isShort = i32.lt(length, 8);
  const ones = i64.constant(-1n);
  const compute = [
    last.set(select(isShort, 0, i32.sub(length, 8))),
    mask.set(select(isShort, i64.xor(i64.shl(ones, i64.extend(i32.shl(length, 3))), ones), ones)),
    ...[0, i32.shr(last, 1), last].map((offset, index) =>
      words[index].set(i64.and(i64.load(i32.add(start, offset)), mask)),
    ),
    hash.set(i64.mul(i64.extend(length), FACTOR)),
    when(
      i32.gt(length, COVERED_BYTES),
      at.set(8),
      repeatWhile(i32.lt(at, last), () => [mixIn(i64.load(i32.add(start, at))), at.add(8)]),
    ),
    ...words.map(mixIn),
  ];
  return { compute, words, hash };
}
