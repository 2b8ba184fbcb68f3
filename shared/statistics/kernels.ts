// Stored sketches depend on these hashes. Each kernel writes 32 bits a value from address `to`.

import { type Declare, kernel } from '../wasm/assemble.ts';
import {
  type Code,
  f64,
  I64,
  i32,
  i64,
  integerAt,
  repeatWhile,
  when,
} from '../wasm/instructions.ts';
import { stringHash } from '../wasm/string-hash.ts';
import { INDEX_BITS } from './distinct-count.ts';

const { add, load, lt, shl, shr, sub } = i32;
const FACTOR = i64.constant(0xd6e8feb86659fd93n);
const high = (word: Code) => i64.shr(word, i64.constant(32n));

/** `read` gives the code that makes 64 bits of the value at `from`, in `size` bytes. */
function hasher(read: (declare: Declare, from: Code, size: Code, text: Code) => Code) {
  return kernel((declare, from, end, size, text, to) => {
    const word = declare(I64);
    const mix = word.set(i64.mul(i64.xor(word, high(word)), FACTOR));
    const value = read(declare, from, size, text);
    return [
      repeatWhile(lt(from, end), () => [
        word.set(i64.mul(i64.add(value, FACTOR), FACTOR)),
        mix,
        mix,
        i32.store(to, i32.wrap(high(word))),
        from.add(size),
        to.add(4),
      ]),
      0,
    ];
  });
}

/** Takes the hashes into HyperLogLog's registers. */
const addHashes = kernel((declare, from, end, registers) => {
  const [register, rank] = [declare(), declare()];
  // This bit ends the count of zeros where the hash does.
  const rest = i32.or(shl(load(from), INDEX_BITS), 1 << (INDEX_BITS - 1));
  return [
    repeatWhile(lt(from, end), () => [
      register.set(add(registers, shr(load(from), 32 - INDEX_BITS))),
      rank.set(add(i32.leadingZeros(rest), 1)),
      when(i32.gt(rank, i32.load8(register)), i32.store8(register, rank)),
      from.add(4),
    ]),
    0,
  ];
});

export const sketchKernels = () => ({
  addHashes,
  integers: hasher((_, from, size) => integerAt(from, size)),
  int53: hasher((_, from) => i64.fromFloat64(f64.load(from))),
  int128: hasher((_, from) => {
    // It is zero if the upper half only extends the sign.
    const excess = i64.xor(i64.load(from, 8), i64.shrSigned(i64.load(from), i64.constant(63n)));
    return i64.xor(i64.load(from), i64.mul(excess, FACTOR));
  }),
  /** Goes through the strings' offsets, which count from `text`. */
  strings: hasher((declare, from, _, text) => {
    const [start, length] = [declare(), declare()];
    const { compute, hash } = stringHash(declare, start, length);
    const locate = [start.set(add(text, load(from))), length.set(sub(load(from, 4), load(from)))];
    return [...locate, ...compute, hash].flat();
  }),
});
