// The loops that every value of a usual page passes through. They may read and write up to
// SLACK_BYTES past the end of an array, and use the arena's first bytes as their own.

import { type Declare, type Kernel, kernel, type Local } from '../../../wasm/assemble.ts';
import {
  attempt,
  type Code,
  either,
  exit,
  i8x16,
  i32,
  i32x4,
  i64,
  repeatWhile,
  select,
  V128,
  v128,
  when,
} from '../../../wasm/instructions.ts';

const { add, and, eq, gt, load, load8, lt, mul, or, shl, shr, store, sub } = i32;

/** Four vectors cover a run of fewer values than this. */
const SHORT_RUN = 16;

/** For a shuffle: `size` bytes from each of four values that are `step` bytes apart. */
function pick(first: number, step: number, size: number): number[] {
  return Array.from(
    { length: 16 },
    (_, at) => first + (Math.floor(at / size) % 4) * step + (at % size),
  );
}

/**
 * Cuts integers of 4 or 8 bytes down to `size` bytes, four at a time. It leaves four minima and four
 * maxima at `bounds`, and gives 0 unless some value needs more than 32 bits.
 */
export function narrow(width: 4 | 8, size: 1 | 2 | 4): Kernel {
  return kernel((declare, from, end, to, bounds) => {
    const [values, upper, least, greatest, excess] = Array.from({ length: 5 }, () => declare(V128));
    const half = (first: number) =>
      v128.shuffle(v128.load(from), v128.load(from, 16), pick(first, 8, 4));
    const loadWide = [
      values.set(half(0)),
      upper.set(half(4)),
      excess.set(v128.or(excess, v128.xor(upper, i32x4.shr(values, 31)))),
    ];
    return [
      least.set(i32x4.splat(load(from))),
      greatest.set(least),
      repeatWhile(lt(from, end), () => [
        ...(width === 8 ? loadWide : [values.set(v128.load(from))]),
        least.set(i32x4.min(least, values)),
        greatest.set(i32x4.max(greatest, values)),
        v128.store(to, v128.shuffle(values, values, pick(0, 4, size))),
        from.add(4 * width),
        to.add(4 * size),
      ]),
      v128.store(bounds, least),
      v128.store(bounds, greatest, 16),
      v128.anyTrue(excess),
    ];
  });
}

const MOVES = {
  1: [load8, i32.store8],
  2: [i32.load16, i32.store16],
  4: [load, store],
  8: [i64.load, i64.store],
} as const;

/** Writes the entry of `size` bytes that each code names, four at a time. */
export function lookUp(size: keyof typeof MOVES): Kernel {
  const [get, put] = MOVES[size];
  return kernel((_, codes, end, entries, to) => [
    repeatWhile(lt(codes, end), () => [
      ...[0, 1, 2, 3].map((at) =>
        put(to, get(add(entries, mul(load(codes, 4 * at), size))), at * size),
      ),
      codes.add(16),
      to.add(4 * size),
    ]),
    0,
  ]);
}

/** The widest values that lie within four bytes, wherever in a byte they start. */
const MAX_LANE_WIDTH = 25;

/** Unpacks eight values of up to that width, four to a vector. `prepare` must run once before. */
function unpackEight(declare: Declare, width: Local, mask: Local) {
  const [masks, bits] = [declare(V128), declare(V128)];
  const halves = [0, 1].map((half) => ({
    firstBit: mul(width, 4 * half),
    picks: declare(V128),
    factors: declare(V128),
  }));
  const lanes = v128.constant([0, 1, 2, 3].flatMap((lane) => [lane, 0, 0, 0]));
  const factorsByShift = v128.constant(Array.from({ length: 16 }, (_, shift) => 0x80 >> shift));
  // V8 would work these out again in each turn, unless they come from memory.
  const pinned = (local: Local, value: Code) => [v128.store(0, value), local.set(v128.load(0))];
  const prepare = halves.flatMap(({ firstBit, picks, factors }) => [
    bits.set(i32x4.add(i32x4.mul(lanes, i32x4.splat(width)), i32x4.splat(and(firstBit, 7)))),
    ...pinned(
      picks,
      i32x4.add(i32x4.mul(i32x4.shr(bits, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100)),
    ),
    // Lanes cannot shift by different counts, so a factor brings each value to bit 7.
    ...pinned(
      factors,
      v128.and(i8x16.swizzle(factorsByShift, v128.and(bits, i32x4.splat(7))), i32x4.splat(0xff)),
    ),
  ]);
  const unpack = (from: Local, to: Local) =>
    halves.map(({ firstBit, picks, factors }, half) => {
      const words = i8x16.swizzle(v128.load(add(from, shr(firstBit, 3))), picks);
      return v128.store(to, v128.and(i32x4.shr(i32x4.mul(words, factors), 7), masks), 16 * half);
    });
  return { prepare: [...prepare, ...pinned(masks, i32x4.splat(mask))], unpack };
}

/**
 * Expands repeated and bit-packed runs of 1 to 32 bits into words, until `end`. Gives 0 if the input
 * ends first. Some writers leave out the unused bytes of the last run.
 */
export const expandRuns = kernel((declare, from, fromEnd, width, to, end) => {
  const [mask, header, shift, byte, left, stop, runBytes] = Array.from({ length: 7 }, () =>
    declare(),
  );
  const repeated = declare(V128);
  const eight = Array.from({ length: 8 }, (_, index) => {
    const bit = mul(width, index);
    const bits = i64.shr(i64.load(add(from, shr(bit, 3))), i64.extend(and(bit, 7)));
    return store(to, and(i32.wrap(bits), mask), 4 * index);
  });
  const { prepare, unpack } = unpackEight(declare, width, mask);
  const eachEight = (body: Code[]) =>
    repeatWhile(lt(to, stop), () => [
      when(i32.ge(from, fromEnd), exit(0)),
      ...body,
      from.add(width),
      to.add(32),
    ]);
  const stopAfter = (values: typeof mask) =>
    stop.set(add(to, shl(select(lt(values, left), values, left), 2)));
  return [
    mask.set(shr(-1, sub(32, width))),
    ...prepare,
    runBytes.set(add(shr(add(width, 7), 3), 1)),
    repeatWhile(lt(to, end), (next) => [
      // Some writers never pack, and so make a run of nearly every value.
      attempt((leaveIf) => [
        byte.set(load8(from)),
        leaveIf(and(byte, ~((SHORT_RUN - 1) << 1))),
        repeated.set(i32x4.splat(and(load(from, 1), mask))),
        ...[0, 16, 32, 48].map((offset) => v128.store(to, repeated, offset)),
        to.add(shl(byte, 1)),
        from.add(runBytes),
        when(gt(from, fromEnd), exit(0)),
        next,
      ]),
      header.set(0),
      shift.set(0),
      byte.set(0x80),
      repeatWhile(and(byte, 0x80), () => [
        when(i32.ge(from, fromEnd), exit(0)),
        byte.set(load8(from)),
        header.set(or(header, shl(and(byte, 0x7f), shift))),
        shift.add(7),
        from.add(1),
      ]),
      left.set(shr(sub(end, to), 2)),
      when(
        eq(and(header, 1), 0),
        header.set(shr(header, 1)),
        stopAfter(header),
        repeated.set(i32x4.splat(and(load(from), mask))),
        repeatWhile(lt(to, stop), () => [v128.store(to, repeated), to.add(16)]),
        to.set(stop),
        from.add(sub(runBytes, 1)),
        when(gt(from, fromEnd), exit(0)),
        next,
      ),
      header.set(shl(shr(header, 1), 3)),
      stopAfter(header),
      either(gt(width, MAX_LANE_WIDTH), [eachEight(eight)], [eachEight(unpack(from, to))]),
    ]),
    1,
  ];
});

/**
 * Copies length-prefixed values end to end, and notes where each ends, counting from `base`. Gives
 * their bytes, or -1 if they overrun the input.
 */
export const joinValues = kernel((declare, from, fromEnd, start, ends, endsEnd, base) => {
  const [to, length, done] = [declare(), declare(), declare()];
  const move = (offset: number) =>
    v128.store(add(to, done), v128.load(add(from, done), offset), offset);
  return [
    to.set(start),
    repeatWhile(lt(ends, endsEnd), () => [
      length.set(load(from)),
      from.add(4),
      when(or(gt(from, fromEnd), gt(length, sub(fromEnd, from))), exit(-1)),
      done.set(0),
      ...[0, 16, 32, 48].map(move),
      done.set(64),
      repeatWhile(lt(done, length), () => [...[0, 16, 32, 48].map(move), done.add(64)]),
      from.add(length),
      to.add(length),
      store(ends, add(sub(to, start), base)),
      ends.add(4),
    ]),
    sub(to, start),
  ];
});

/** Copies ranges of values of `width` bytes end to end. Gives their bytes. */
export const joinRanges = kernel((declare, values, width, ranges, rangesEnd, start) => {
  const [to, from, end] = [declare(), declare(), declare()];
  return [
    to.set(start),
    repeatWhile(lt(ranges, rangesEnd), () => [
      from.set(add(values, mul(load(ranges), width))),
      end.set(add(values, mul(load(ranges, 4), width))),
      repeatWhile(lt(from, end), () => [
        ...[0, 16, 32, 48].map((offset) => v128.store(to, v128.load(from, offset), offset)),
        from.add(64),
        to.add(64),
      ]),
      to.add(sub(end, from)),
      ranges.add(8),
    ]),
    sub(to, start),
  ];
});
