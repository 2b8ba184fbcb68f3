// They may read and write up to SLACK_BYTES past the end of an array.

import { kernel } from '../../../../wasm/assemble.ts';
import {
  type Code,
  f64,
  I64,
  i32,
  i64,
  integerAt,
  repeatWhile,
  select,
  v128,
  when,
} from '../../../../wasm/instructions.ts';

const { add, and, load, lt, shl, shr, sub } = i32;

/** Makes integers of `size` bytes into those of `newSize`, which is 4 or 8. */
export const resizeIntegers = kernel((_, from, end, size, to, newSize) => [
  repeatWhile(lt(from, end), () => [
    i64.store(to, integerAt(from, size)),
    from.add(size),
    to.add(newSize),
  ]),
  0,
]);

/** The same, from whole numbers in doubles. */
export const truncateDoubles = kernel((_, from, end, size, to, newSize) => [
  repeatWhile(lt(from, end), () => [
    i64.store(to, i64.fromFloat64(f64.load(from))),
    from.add(size),
    to.add(newSize),
  ]),
  0,
]);

/** Leaves the least and the greatest of one or more integers at `to`, in 8 bytes each. */
export const boundIntegers = kernel((declare, from, end, size, to) => {
  const [value, least, greatest] = [declare(I64), declare(I64), declare(I64)];
  return [
    least.set(integerAt(from, size)),
    greatest.set(least),
    repeatWhile(lt(from, end), () => [
      value.set(integerAt(from, size)),
      least.set(select(i64.ltSigned(value, least), value, least)),
      greatest.set(select(i64.ltSigned(greatest, value), value, greatest)),
      from.add(size),
    ]),
    i64.store(to, least),
    i64.store(to, greatest, 8),
    0,
  ];
});

/** Packs the low `width` bits of 16-bit values, two at a time. The bits after the last are zero. */
export const packBits = kernel((declare, from, end, width, to) => {
  const [bits, pair] = [declare(), declare()];
  const pending = declare(I64);
  const append = (value: Code) => [
    pending.set(i64.or(pending, i64.shl(i64.extend(value), i64.extend(bits)))),
    i64.store(to, pending),
  ];
  return [
    repeatWhile(lt(add(from, 2), end), () => [
      pair.set(load(from)),
      ...append(i32.or(and(pair, 0xffff), shl(shr(pair, 16), width))),
      bits.add(shl(width, 1)),
      to.add(shr(bits, 3)),
      pending.set(i64.shr(pending, i64.extend(and(bits, ~7)))),
      bits.set(and(bits, 7)),
      from.add(4),
    ]),
    when(lt(from, end), ...append(i32.load16(from))),
    0,
  ];
});

/** Writes the chosen strings end to end, after their lengths if `prefixBytes` is 4. Gives the end. */
export const joinStrings = kernel((declare, chosen, end, offsets, bytes, prefixBytes, to) => {
  const [offset, from, length, at] = Array.from({ length: 4 }, () => declare());
  const move = (step: number) => v128.store(add(to, at), v128.load(add(from, at), step), step);
  return [
    repeatWhile(lt(chosen, end), () => [
      offset.set(add(offsets, shl(load(chosen), 2))),
      from.set(add(bytes, load(offset))),
      length.set(sub(load(offset, 4), load(offset))),
      i32.store(to, length),
      to.add(prefixBytes),
      at.set(0),
      repeatWhile(lt(at, length), () => [...[0, 16, 32, 48].map(move), at.add(64)]),
      to.add(length),
      chosen.add(4),
    ]),
    to,
  ];
});
