// Parquet's split-block Bloom filter: a value's XXH64 chooses 32 bytes, and a bit in each word.

import { kernel, type Local } from '../../../../wasm/assemble.ts';
import {
  type Code,
  I64,
  i32,
  i64,
  repeatWhile,
  select,
  when,
} from '../../../../wasm/instructions.ts';

export const BLOCK_BYTES = 32;
const SALTS = [
  0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];
const [P1, P2, P3, P4, P5] = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];

const times = (value: Code, factor: bigint) => i64.mul(value, i64.constant(factor));
const plus = (value: Code, term: bigint) => i64.add(value, i64.constant(term));
const rotated = (value: Code, bits: bigint) => i64.rotateLeft(value, i64.constant(bits));
const shifted = (value: Code, bits: bigint) => i64.shr(value, i64.constant(bits));
const round = (lane: Code, input: Code) => times(rotated(i64.add(lane, times(input, P2)), 31n), P1);

/** Sets `hash` from the bytes between `at` and `end`, and moves `at` there. */
function xxh64(hash: Local, lanes: readonly Local[], at: Local, end: Local, size: Code): Code[] {
  const has = (bytes: number) => i32.ge(i32.sub(end, at), bytes);
  const mixedWith = (input: Code, bits: bigint) => rotated(i64.xor(hash, input), bits);
  const folded = (bits: bigint) => i64.xor(hash, shifted(hash, bits));
  const fresh = (input: Code) => round(i64.constant(0n), input);
  const stripes = [
    ...[P1 + P2, P2, 0n, -P1].map((seed, lane) => lanes[lane].set(i64.constant(seed))),
    repeatWhile(has(32), () => [
      ...lanes.map((lane, index) => lane.set(round(lane, i64.load(at, 8 * index)))),
      at.add(32),
    ]),
    hash.set([1n, 7n, 12n, 18n].map((bits, lane) => rotated(lanes[lane], bits)).reduce(i64.add)),
    ...lanes.map((lane) => hash.set(plus(times(i64.xor(hash, fresh(lane)), P1), P4))),
  ];
  return [
    hash.set(i64.constant(P5)),
    when(has(32), ...stripes),
    hash.set(i64.add(hash, i64.extend(size))),
    repeatWhile(has(8), () => [
      hash.set(plus(times(mixedWith(fresh(i64.load(at)), 27n), P1), P4)),
      at.add(8),
    ]),
    when(
      has(4),
      hash.set(plus(times(mixedWith(times(i64.extend(i32.load(at)), P1), 23n), P2), P3)),
      at.add(4),
    ),
    repeatWhile(has(1), () => [
      hash.set(times(mixedWith(times(i64.extend(i32.load8(at)), P5), 11n), P1)),
      at.add(1),
    ]),
    hash.set(times(folded(33n), P2)),
    hash.set(times(folded(29n), P3)),
    hash.set(folded(32n)),
  ];
}

/** Adds PLAIN values to a filter. A `width` of 0 means that each has its length. */
export const insertValues = kernel((declare, at, end, width, filter, blocks) => {
  const [size, stop, block] = [declare(), declare(), declare()];
  const [hash, ...lanes] = Array.from({ length: 5 }, () => declare(I64));
  return [
    repeatWhile(i32.lt(at, end), () => [
      size.set(select(width, width, i32.load(at))),
      at.add(select(width, 0, 4)),
      stop.set(i32.add(at, size)),
      ...xxh64(hash, lanes, at, stop, size),
      block.set(i32.wrap(shifted(i64.mul(shifted(hash, 32n), i64.extend(blocks)), 32n))),
      block.set(i32.add(filter, i32.mul(block, BLOCK_BYTES))),
      ...SALTS.map((salt, word) => {
        const bit = i32.shl(1, i32.shr(i32.mul(i32.wrap(hash), salt | 0), 27));
        return i32.store(block, i32.or(i32.load(block, 4 * word), bit), 4 * word);
      }),
    ]),
    0,
  ];
});
