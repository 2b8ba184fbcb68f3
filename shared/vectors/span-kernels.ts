// Each kernel goes through the spans from `spans` to `last`, whose offsets count from `text`.

import { type Declare, kernel, type Local } from '../wasm/assemble.ts';
import {
  type Code,
  either,
  i8x16,
  i32,
  i32x4,
  repeatWhile,
  select,
  V128,
  v128,
  when,
} from '../wasm/instructions.ts';
import { HASH_BLOCK_BYTES, WORD_FACTOR } from './hash.ts';
import { folded, hashOfLocal } from './hash-in-wasm.ts';

function eachSpan(
  declare: Declare,
  { text, spans, last }: Record<'text' | 'spans' | 'last', Local>,
  body: (start: Local, end: Local) => Code[],
): Code[] {
  const [span, start, end, touched] = [declare(), declare(), declare(), declare()];
  const loop = (turn: Code[]) => [
    span.set(spans),
    repeatWhile(i32.lt(span, last), () => [
      start.set(i32.add(text, i32.load(span))),
      end.set(i32.add(text, i32.load(span, 4))),
      ...turn,
      span.add(8),
    ]),
  ];
  // The first loop has no branch to mistake, so the cache misses of scattered spans overlap in it.
  const touch = [touched.add(i32.or(i32.load8(start), i32.load8(end)))];
  return [...loop(touch), ...loop(body(start, end)), touched];
}

/** A bit for each of the 16 bytes at two addresses. */
function unequalBytes(a: Code, b: Code): Code {
  return i32.xor(i8x16.bitmask(i8x16.eq(v128.load(a), v128.load(b))), 0xffff);
}

/** `pack` reads and writes up to this many bytes past the end. */
export const PACK_EXCESS_BYTES = 32;

/** Lays the spans end to end at `out`. */
function pack() {
  return kernel((declare, text, spans, last, out) =>
    eachSpan(declare, { text, spans, last }, (at, end) => [
      repeatWhile(i32.lt(at, end), () => [
        v128.store(out, v128.load(at)),
        v128.store(out, v128.load(at, 16), 16),
        at.add(32),
        out.add(32),
      ]),
      out.add(i32.sub(end, at)),
    ]),
  );
}

/** Writes a byte for each span: 1 if it differs from its like among those packed at `other`. */
function compare() {
  return kernel((declare, text, spans, last, other, out) => {
    const unequal = declare();
    const unequalAt = (at: Code) => unequalBytes(at, other);
    return eachSpan(declare, { text, spans, last }, (at, end) => [
      unequal.set(0),
      repeatWhile(i32.lt(i32.add(at, 16), end), () => [
        unequal.set(i32.or(unequal, unequalAt(at))),
        at.add(16),
        other.add(16),
      ]),
      unequal.set(
        i32.or(unequal, i32.and(unequalAt(at), i32.sub(i32.shl(1, i32.sub(end, at)), 1))),
      ),
      other.add(i32.sub(end, at)),
      i32.store8(out, i32.gt(unequal, 0)),
      out.add(1),
    ]);
  });
}

/** Writes a byte for each span: -1, 0 or 1 as it is below, at or above the `size` bytes at `bound`. */
function order() {
  return kernel((declare, text, spans, last, bound, size, out) => {
    const [length, shared, same, unequal] = [declare(), declare(), declare(), declare()];
    const sign = (a: Code, b: Code) => i32.sub(i32.gt(a, b), i32.lt(a, b));
    return eachSpan(declare, { text, spans, last }, (start, end) => {
      const [own, other] = [i32.add(start, same), i32.add(bound, same)];
      return [
        length.set(i32.sub(end, start)),
        shared.set(select(i32.lt(length, size), length, size)),
        same.set(0),
        unequal.set(0),
        repeatWhile(i32.and(i32.eq(unequal, 0), i32.lt(same, shared)), () => [
          unequal.set(unequalBytes(own, other)),
          same.add(i32.trailingZeros(i32.or(unequal, 1 << 16))),
        ]),
        i32.store8(
          out,
          select(i32.lt(same, shared), sign(i32.load8(own), i32.load8(other)), sign(length, size)),
        ),
        out.add(1),
      ];
    });
  });
}

/** `hashText`, step for step. */
function hash() {
  return kernel((declare, text, spans, last, out) => {
    const [sum, length, lanes, factors] = [declare(), declare(), declare(V128), declare(V128)];
    const mixWord = (word: Code): Code => [
      ...sum.set(i32.mul(i32.xor(sum, word), WORD_FACTOR)),
      ...sum.set(folded(sum, 15)),
    ];
    const mixBlock = (at: Code): Code => [
      ...lanes.set(i32x4.mul(v128.xor(lanes, v128.load(at)), factors)),
      ...lanes.set(v128.xor(lanes, i32x4.shrUnsigned(lanes, 15))),
    ];
    const inSteps = (at: Local, end: Local, size: number, mix: (at: Code) => Code) => [
      repeatWhile(i32.lt(i32.add(at, size), end), () => [mix(at), at.add(size)]),
      mix(i32.sub(end, size)),
    ];
    const byBlocks = (at: Local, end: Local) => [
      lanes.set(i32x4.splat(sum)),
      ...inSteps(at, end, HASH_BLOCK_BYTES, mixBlock),
      ...[0, 1, 2, 3].map((lane) => mixWord(i32x4.lane(lanes, lane))),
    ];
    const byWords = (at: Local, end: Local) => inSteps(at, end, 4, (to) => mixWord(i32.load(to)));
    const byBytes = (at: Local, end: Local) => inSteps(at, end, 1, (to) => mixWord(i32.load8(to)));
    return [
      factors.set(i32x4.splat(WORD_FACTOR)),
      ...eachSpan(declare, { text, spans, last }, (at, end) => [
        length.set(i32.sub(end, at)),
        sum.set(i32.mul(length, 0x01000193)),
        either(i32.ge(length, HASH_BLOCK_BYTES), byBlocks(at, end), [
          either(i32.ge(length, 4), byWords(at, end), [when(length, ...byBytes(at, end))]),
        ]),
        i32.store(out, hashOfLocal(sum)),
        out.add(4),
      ]),
    ];
  });
}

export const spanKernels = () => ({
  pack: pack(),
  compare: compare(),
  order: order(),
  hash: hash(),
});
