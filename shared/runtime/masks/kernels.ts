// A mask has a bit for each row, in 32-bit words. Each test clears the bits of the rows that fail
// it, and gives the number that are left. It may read a word's worth of values past the last row.

import { type Kernel, kernel, type Local } from '../../wasm/assemble.ts';
import {
  type Code,
  either,
  f64x2,
  i8x16,
  i16x8,
  i32,
  i32x4,
  repeatWhile,
  select,
  V128,
  v128,
  when,
} from '../../wasm/instructions.ts';

type Declare = (type?: number) => Local;

export const WORD_ROWS = 32;
/** A set of up to this many bits fits a register. */
export const SMALL_SET_BITS = 128;
/** With fewer rows left in a word, it is quicker to visit those alone. */
const DENSE_ROWS = 10;
const LANES = { 1: i8x16, 2: i16x8, 4: i32x4 };
type Size = keyof typeof LANES;

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Ors together `count` groups of `width` bits. */
function joined(count: number, width: number, group: (index: number) => Code): Code {
  return upTo(count)
    .map((index) => (index === 0 ? group(0) : i32.shl(group(index), index * width)))
    .reduce(i32.or);
}

/** Sixteen rows as a byte each, from the vectors that hold them. Lanes saturate. */
function asBytes(size: Size, group: number, lanesAt: (offset: number) => Code): Code {
  const at = (index: number) => lanesAt((group * size + index) * 16);
  if (size === 1) return at(0);
  if (size === 2) return i8x16.narrow(at(0), at(1));
  return i8x16.narrow(i16x8.narrow(at(0), at(1)), i16x8.narrow(at(2), at(3)));
}

function wordOf(size: Size, passesAt: (offset: number) => Code): Code {
  return joined(2, 16, (group) => i8x16.bitmask(asBytes(size, group, passesAt)));
}

/** Runs `narrow` on each word that still has a row, while the columns' addresses keep step. */
function eachWord(
  declare: Declare,
  { mask, words, size }: { mask: Local; words: Local; size: number },
  columns: readonly Local[],
  narrow: (word: Local) => Code[],
): Code[] {
  const [word, kept] = [declare(), declare()];
  return [
    repeatWhile(words, () => [
      word.set(i32.load(mask)),
      when(word, ...narrow(word), i32.store(mask, word), kept.add(i32.countOnes(word))),
      mask.add(4),
      words.add(-1),
      ...columns.map((column) => column.add(size * WORD_ROWS)),
    ]),
    kept,
  ];
}

/** Keeps the values from `low` to `low + span`, or with a `flip` of -1 the others. */
function inRange(size: Size): Kernel {
  const lanes = LANES[size];
  return kernel((declare, mask, words, values, low, span, flip) => {
    const [lows, spans, offsets] = [declare(V128), declare(V128), declare(V128)];
    const passes = wordOf(size, (at) => [
      ...offsets.set(lanes.sub(v128.load(values, at), lows)),
      ...lanes.eq(lanes.minUnsigned(offsets, spans), offsets),
    ]);
    return [
      lows.set(lanes.splat(low)),
      spans.set(lanes.splat(span)),
      ...eachWord(declare, { mask, words, size }, [values], (word) => [
        word.set(i32.and(word, i32.xor(passes, flip))),
      ]),
    ];
  });
}

/** The same for doubles. `bounds` is the address of the least and the greatest. */
function inRangeOfDoubles(): Kernel {
  return kernel((declare, mask, words, values, bounds, flip) => {
    const [lows, highs, pair] = [declare(V128), declare(V128), declare(V128)];
    const passes = joined(WORD_ROWS / 2, 2, (index) => [
      ...pair.set(v128.load(values, index * 16)),
      ...f64x2.bitmask(v128.and(f64x2.le(lows, pair), f64x2.le(pair, highs))),
    ]);
    return [
      lows.set(f64x2.loadSplat(bounds)),
      highs.set(f64x2.loadSplat(bounds, 8)),
      ...eachWord(declare, { mask, words, size: 8 }, [values], (word) => [
        word.set(i32.and(word, i32.xor(passes, flip))),
      ]),
    ];
  });
}

function less(size: Size): Kernel {
  return kernel((declare, mask, words, left, right, flip) => {
    const passes = wordOf(size, (at) => LANES[size].lt(v128.load(left, at), v128.load(right, at)));
    return eachWord(declare, { mask, words, size }, [left, right], (word) => [
      word.set(i32.and(word, i32.xor(passes, flip))),
    ]);
  });
}

/** Keeps the values whose bit `value - min` is set. Bit `span` is clear, and stands for all beyond. */
function inSet(size: Size, load: (address: Code, offset?: number) => Code): Kernel {
  return kernel((declare, mask, words, values, bits, min, span) => {
    const [bit, rest, row, passes] = [declare(), declare(), declare(), declare()];
    const has = (value: Code): Code => [
      ...bit.set(i32.sub(value, min)),
      ...bit.set(select(i32.lt(bit, span), bit, span)),
      ...i32.and(i32.shr(i32.load(i32.add(bits, i32.shl(i32.shr(bit, 5), 2))), bit), 1),
    ];
    const testAll = upTo(WORD_ROWS).map((at) =>
      passes.set(i32.or(passes, i32.shl(has(load(values, at * size)), at))),
    );
    const testRest = repeatWhile(rest, () => [
      row.set(i32.trailingZeros(rest)),
      passes.set(i32.or(passes, i32.shl(has(load(i32.add(values, i32.mul(row, size)))), row))),
      rest.set(i32.and(rest, i32.sub(rest, 1))),
    ]);
    return eachWord(declare, { mask, words, size }, [values], (word) => [
      passes.set(0),
      either(i32.ge(i32.countOnes(word), DENSE_ROWS), testAll, [rest.set(word), testRest]),
      word.set(i32.and(word, passes)),
    ]);
  });
}

/** The same for a small set, whose bounds fit the lanes. */
function inSmallSet(size: Size): Kernel {
  const lanes = LANES[size];
  return kernel((declare, mask, words, values, bits, min, span) => {
    const [set, mins, spans, powers, places, wanted] = upTo(6).map(() => declare(V128));
    const placesAt = (at: number) =>
      lanes.minUnsigned(lanes.sub(v128.load(values, at), mins), spans);
    const passes = joined(2, 16, (group) => [
      ...places.set(asBytes(size, group, placesAt)),
      ...wanted.set(i8x16.swizzle(powers, v128.and(places, i8x16.splat(7)))),
      ...i8x16.bitmask(
        i8x16.eq(v128.and(i8x16.swizzle(set, i8x16.shrUnsigned(places, 3)), wanted), wanted),
      ),
    ]);
    return [
      set.set(v128.load(bits)),
      mins.set(lanes.splat(min)),
      spans.set(lanes.splat(span)),
      powers.set(v128.constant(upTo(16).map((lane) => (1 << lane) & 0xff))),
      ...eachWord(declare, { mask, words, size }, [values], (word) => [
        word.set(i32.and(word, passes)),
      ]),
    ];
  });
}

/** For each value of a byte, eight 16-bit places: those of its set bits come first. */
export const PLACES = Uint16Array.from({ length: 256 * 8 }, (_, at) => {
  return upTo(8).filter((bit) => (at >> 3) & (1 << bit))[at & 7] ?? 0;
});

/** Writes the numbers of the rows that are left, without a branch, and up to eight more after them. */
function listRows(): Kernel {
  return kernel((declare, mask, words, places, first, out) => {
    const [word, byte, entry, rows] = [declare(), declare(), declare(), declare(V128)];
    const listByte = (index: number): Code[] => [
      byte.set(i32.load8(mask, index)),
      entry.set(i32.add(places, i32.shl(byte, 4))),
      rows.set(i32x4.splat(i32.add(first, index * 8))),
      v128.store(out, i32x4.add(rows, i32x4.load16(entry))),
      v128.store(out, i32x4.add(rows, i32x4.load16(entry, 8)), 16),
      out.add(i32.shl(i32.countOnes(byte), 2)),
    ];
    return [
      repeatWhile(words, () => [
        word.set(i32.load(mask)),
        when(word, ...upTo(4).flatMap(listByte)),
        mask.add(4),
        words.add(-1),
        first.add(WORD_ROWS),
      ]),
      0,
    ];
  });
}

export const maskKernels = () => ({
  inRange8: inRange(1),
  inRange16: inRange(2),
  inRange32: inRange(4),
  inRangeOfDoubles: inRangeOfDoubles(),
  less8: less(1),
  less16: less(2),
  less32: less(4),
  inSet8: inSet(1, i32.load8Signed),
  inSet16: inSet(2, i32.load16Signed),
  inSet32: inSet(4, i32.load),
  inSmallSet8: inSmallSet(1),
  inSmallSet16: inSmallSet(2),
  inSmallSet32: inSmallSet(4),
  listRows: listRows(),
});

export type MaskKernel = keyof ReturnType<typeof maskKernels>;
