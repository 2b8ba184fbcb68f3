// Snappy's elements are mostly a few bytes long, and which kind comes next cannot be predicted. So
// a block of input is first surveyed with SIMD, as if an element began at every byte. The walk from
// one true element to the next then only looks things up, and moves literals and copies alike as
// one vector, without a branch.

import { type Declare, kernel, type Local } from '../../../wasm/assemble.ts';
import {
  attempt,
  type Code,
  copyMemory,
  either,
  exit,
  i8x16,
  i16x8,
  i32,
  i64,
  push,
  repeat,
  repeatWhile,
  select,
  V128,
  v128,
  when,
} from '../../../wasm/instructions.ts';

const { add, and, eq, ge, gt, load, load8, load16, lt, or, shl, shr, sub } = i32;

const KINDS = { literal: 0, nearCopy: 1, farCopy: 3 };
/** From this length on, a literal's tag holds the size of its length instead. */
const LONG_LITERAL = 61;
/** The offsets of the vectors that cover any other element. */
const MOST_VECTORS = [0, 16, 32, 48];
const MOVE_BYTES = 16;
const BLOCK_BYTES = 1024;

// The survey lies at address 0. For each byte of the block it has the size of the element that would
// start there; its length, or 0 unless one move will do; and its distance, which is 0 for a literal.
const SIZES = 0;
const LENGTHS = SIZES + BLOCK_BYTES + 64;
const DISTANCES = LENGTHS + BLOCK_BYTES + 64;
export const SURVEY_BYTES = DISTANCES + 2 * BLOCK_BYTES;
/** Bad input can write so far past the output, whose end is checked only now and then. */
export const OVERRUN_BYTES = (BLOCK_BYTES / 2) * MOVE_BYTES;

interface Cursor {
  readonly from: Local;
  readonly fromEnd: Local;
  readonly to: Local;
  readonly start: Local;
  readonly end: Local;
}

const interleaved = (first: number) =>
  Array.from({ length: 16 }, (_, at) => first + (at >> 1) + 16 * (at & 1));

function survey(declare: Declare, block: Local, bytes: Local): Code[] {
  const at = declare();
  const [tags, kinds, isLiteral, isNear, lengths, low, high, ...constants] = Array.from(
    { length: 13 },
    () => declare(V128),
  );
  const [one, three, four, seven, sixtyThree, most] = constants;
  const zero = i8x16.splat(0);
  const input = (offset: number) => v128.load(add(block, at), offset);
  const overlaps = v128.andNot(
    i8x16.eq(high, zero),
    v128.or(isLiteral, i8x16.eq(i8x16.minUnsigned(low, lengths), lengths)),
  );
  const isAwkward = v128.or(v128.or(i8x16.eq(kinds, three), i8x16.lt(most, lengths)), overlaps);
  return [
    // V8 would build a constant anew in each turn, unless it comes from memory.
    ...[1, 3, 4, 7, 63, MOVE_BYTES].flatMap((value, index) => [
      v128.store(0, i8x16.splat(value)),
      constants[index].set(v128.load(0)),
    ]),
    at.set(0),
    repeatWhile(lt(at, bytes), () => [
      tags.set(input(0)),
      kinds.set(v128.and(tags, three)),
      isLiteral.set(i8x16.eq(kinds, zero)),
      isNear.set(i8x16.eq(kinds, one)),
      lengths.set(v128.and(i16x8.shr(tags, 2), sixtyThree)),
      lengths.set(
        v128.select(isNear, i8x16.add(v128.and(lengths, seven), four), i8x16.add(lengths, one)),
      ),
      low.set(v128.andNot(input(1), isLiteral)),
      high.set(v128.select(isNear, v128.and(i16x8.shr(tags, 5), seven), input(2))),
      high.set(v128.andNot(high, isLiteral)),
      v128.store(at, i8x16.add(v128.or(v128.and(lengths, isLiteral), kinds), one), SIZES),
      v128.store(at, v128.andNot(lengths, isAwkward), LENGTHS),
      ...[0, 8].map((half) =>
        v128.store(shl(at, 1), v128.shuffle(low, high, interleaved(half)), DISTANCES + 2 * half),
      ),
      at.add(16),
    ]),
    // The walk stops at these, and so needs no test for the end of the block.
    ...[0, 16].map((offset) => v128.store(bytes, zero, LENGTHS + offset)),
  ];
}

/** Takes one element of any kind, and checks all that it says. */
function anyElement(declare: Declare, { from, fromEnd, to, start, end }: Cursor): Code[] {
  const [tag, kind, length, distance, source, stop] = Array.from({ length: 6 }, () => declare());
  const pattern = declare(V128);
  const moveMost = (origin: Local) =>
    MOST_VECTORS.map((offset) => v128.store(to, v128.load(origin, offset), offset));
  const literal = [
    from.add(1),
    either(lt(length, LONG_LITERAL), moveMost(from), [
      stop.set(sub(length, LONG_LITERAL - 1)),
      length.set(add(and(load(from), shr(-1, sub(32, shl(stop, 3)))), 1)),
      from.add(stop),
      when(or(gt(from, fromEnd), gt(length, sub(fromEnd, from))), exit(0)),
      when(gt(length, sub(end, to)), exit(0)),
      copyMemory(to, from, length),
    ]),
    from.add(length),
    to.add(length),
  ];
  const isNear = eq(kind, KINDS.nearCopy);
  const isFar = eq(kind, KINDS.farCopy);
  const nearDistance = or(load8(from, 1), shl(shr(tag, 5), 8));
  const copy = [
    distance.set(select(isNear, nearDistance, select(isFar, load(from, 1), load16(from, 1)))),
    length.set(select(isNear, add(and(shr(tag, 2), 7), 4), length)),
    when(ge(sub(distance, 1), sub(to, start)), exit(0)),
    from.add(select(isFar, 5, add(kind, 1))),
    source.set(sub(to, distance)),
    stop.set(add(to, length)),
    attempt((leaveIf) => [
      // The usual copy that overlaps repeats a 64-bit number.
      when(
        eq(distance, 8),
        pattern.set(v128.loadTwice(source)),
        ...MOST_VECTORS.map((offset) => v128.store(to, pattern, offset)),
        leaveIf(push(1)),
      ),
      when(ge(distance, 16), ...moveMost(source), leaveIf(push(1))),
      // A short pattern doubles until it is a word long.
      repeatWhile(lt(sub(to, source), 8), () => [
        i64.store(to, i64.load(source)),
        to.add(sub(to, source)),
      ]),
      repeatWhile(lt(to, stop), () => [i64.store(to, i64.load(source)), to.add(8), source.add(8)]),
    ]),
    to.set(stop),
  ];
  return [
    when(ge(to, end), exit(0)),
    tag.set(load8(from)),
    kind.set(and(tag, 3)),
    length.set(add(shr(tag, 2), 1)),
    either(eq(kind, KINDS.literal), literal, copy),
  ];
}

/** Gives 1 if the elements fill the output exactly. */
export const unsnappy = kernel((declare, from, fromEnd, start, end) => {
  const [to, block, bytes, at, next, length, distance, source] = Array.from({ length: 8 }, () =>
    declare(),
  );
  const usualElements = attempt((leaveIf) => [
    repeat(
      length.set(load8(at, LENGTHS)),
      // Before the store, which would hold this load up.
      next.set(add(at, load8(at, SIZES))),
      leaveIf(eq(length, 0)),
      distance.set(load16(add(at, at), DISTANCES)),
      source.set(sub(to, distance)),
      leaveIf(i32.ltSigned(source, start)),
      v128.store(to, v128.load(select(distance, source, add(add(block, at), 1)))),
      to.add(length),
      at.set(next),
    ),
  ]);
  return [
    to.set(start),
    repeatWhile(lt(from, fromEnd), () => [
      when(ge(to, end), exit(0)),
      block.set(from),
      bytes.set(sub(fromEnd, block)),
      bytes.set(select(lt(bytes, BLOCK_BYTES), bytes, BLOCK_BYTES)),
      ...survey(declare, block, bytes),
      at.set(0),
      repeatWhile(lt(at, bytes), () => [
        usualElements,
        from.set(add(block, at)),
        when(
          lt(at, bytes),
          ...anyElement(declare, { from, fromEnd, to, start, end }),
          at.set(sub(from, block)),
        ),
      ]),
    ]),
    and(eq(from, fromEnd), eq(to, end)),
  ];
});
