// A mask has a bit for each row, in 32-bit words. Each test clears the bits of the rows that fail
// it, and gives the number that are left. It may read a word's worth of values past the last row.

import { type Declare, type Kernel, kernel, type Local } from '../../wasm/assemble.ts';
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
import { signSearch } from '../scalar/look-ahead.ts';

export const WORD_ROWS = 32;
/** A set of up to this many bits fits a register. */
export const SMALL_SET_BITS = 128;
/** With fewer rows left in a word, it is quicker to visit those alone. */
const DENSE_ROWS = 4;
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

const POWERS = v128.constant(upTo(16).map((lane) => (1 << (lane & 7)) & 0xff));

/** A bit for each of sixteen bytes: the one that the low three bits of its place pick. */
function bitsAt(bytes: Code, places: Code, wanted: Local): Code {
  return [
    ...wanted.set(i8x16.swizzle(POWERS, v128.and(places, i8x16.splat(7)))),
    ...i8x16.bitmask(i8x16.eq(v128.and(bytes, wanted), wanted)),
  ];
}

const LOADS = {
  1: { one: i32.load8Signed, four: (at: Code, by: number) => i32x4.widenLow(i16x8.load8(at, by)) },
  2: { one: i32.load16Signed, four: i32x4.load16 },
  4: { one: i32.load, four: v128.load },
};

/** Keeps the values whose bit `value - min` is set. Bit `span` is clear, and stands for all beyond. */
function inSet(size: Size): Kernel {
  const { one, four } = LOADS[size];
  return kernel((declare, mask, words, values, bits, min, span) => {
    const [bit, rest, row, passes, low] = upTo(5).map(() => declare());
    const [mins, spans, bytes, places, wanted, ...quads] = upTo(13).map(() => declare(V128));
    const loadQuads = quads.map((quad, at) =>
      quad.set(i32x4.minUnsigned(i32x4.sub(four(values, 4 * at * size), mins), spans)),
    );
    const inBytes = (group: number, change: (quad: Local) => Code) =>
      asBytes(4, group, (offset) => change(quads[offset / 16]));

    const gathered = joined(2, 16, (group) => [
      ...quads
        .slice(4 * group, 4 * group + 4)
        .flatMap((quad, at) => [
          ...places.set(i32x4.add(i32x4.shr(quad, 3), i32x4.splat(bits))),
          ...upTo(4).flatMap((lane) =>
            bytes.set(i8x16.loadLane(i32x4.lane(places, lane), bytes, 4 * at + lane)),
          ),
        ]),
      ...bitsAt(
        bytes,
        inBytes(group, (quad) => v128.and(quad, i32x4.splat(7))),
        wanted,
      ),
    ]);

    // Sorted keys lie so close together that one load has the bits of all.
    const fromLow = (quad: Code) => i32x4.sub(quad, i32x4.splat(low));
    const areApart = v128.anyTrue(i32x4.shr(quads.map(fromLow).reduce(v128.or), 7));
    const nearby = joined(2, 16, (group) => {
      const window = v128.load(i32.add(bits, i32.shr(low, 3)));
      const picked = i8x16.swizzle(window, i8x16.shrUnsigned(places, 3));
      return [...places.set(inBytes(group, fromLow)), ...bitsAt(picked, places, wanted)];
    });
    const testAll = [
      ...loadQuads,
      low.set(i32.and(i32x4.lane(quads[0], 0), -8)),
      either(areApart, [passes.set(gathered)], [passes.set(nearby)]),
    ];

    const testRest = repeatWhile(rest, () => [
      row.set(i32.trailingZeros(rest)),
      bit.set(i32.sub(one(i32.add(values, i32.mul(row, size))), min)),
      bit.set(select(i32.lt(bit, span), bit, span)),
      bit.set(i32.shr(i32.load(i32.add(bits, i32.shl(i32.shr(bit, 5), 2))), bit)),
      passes.set(i32.or(passes, i32.shl(i32.and(bit, 1), row))),
      rest.set(i32.and(rest, i32.sub(rest, 1))),
    ]);
    return [
      mins.set(i32x4.splat(min)),
      spans.set(i32x4.splat(span)),
      ...eachWord(declare, { mask, words, size }, [values], (word) => [
        either(i32.ge(i32.countOnes(word), DENSE_ROWS), testAll, [
          passes.set(0),
          rest.set(word),
          testRest,
        ]),
        word.set(i32.and(word, passes)),
      ]),
    ];
  });
}

/** The same for a small set, whose bounds fit the lanes. */
function inSmallSet(size: Size): Kernel {
  const lanes = LANES[size];
  return kernel((declare, mask, words, values, bits, min, span) => {
    const [set, mins, spans, places, wanted] = upTo(5).map(() => declare(V128));
    const placesAt = (at: number) =>
      lanes.minUnsigned(lanes.sub(v128.load(values, at), mins), spans);
    const passes = joined(2, 16, (group) => [
      ...places.set(asBytes(size, group, placesAt)),
      ...bitsAt(i8x16.swizzle(set, i8x16.shrUnsigned(places, 3)), places, wanted),
    ]);
    return [
      set.set(v128.load(bits)),
      mins.set(lanes.splat(min)),
      spans.set(lanes.splat(span)),
      ...eachWord(declare, { mask, words, size }, [values], (word) => [
        word.set(i32.and(word, passes)),
      ]),
    ];
  });
}

/** Keeps the rows of plain text that show a part's signs. `seen` is room for a second mask. */
function showSigns(): Kernel {
  return kernel((declare, mask, words, seen, offsets, rows, text, bytes, last) => {
    const [at, end, row, rowEnd, found, spot] = upTo(6).map(() => declare());
    const { prepare, hits } = signSearch(declare, { at, bytes, last });
    const startOf = (index: Code) => i32.add(text, i32.load(i32.add(offsets, i32.shl(index, 2))));
    const endsBefore = (limit: Code) => i32.lt(i32.add(at, last), limit);
    const noteRow = [
      repeatWhile(i32.ge(at, startOf(i32.add(row, 1))), () => [row.add(1)]),
      rowEnd.set(startOf(i32.add(row, 1))),
      spot.set(i32.add(seen, i32.shl(i32.shr(row, 5), 2))),
      i32.store(spot, i32.or(i32.load(spot), i32.shl(endsBefore(rowEnd), row))),
      at.set(rowEnd),
    ];
    return [
      ...prepare,
      repeatWhile(i32.lt(spot, words), () => [
        i32.store(i32.add(seen, i32.shl(spot, 2)), 0),
        spot.add(1),
      ]),
      at.set(startOf(row)),
      end.set(startOf(rows)),
      repeatWhile(endsBefore(end), () => [
        found.set(hits),
        either(
          found,
          [at.add(i32.trailingZeros(found)), when(endsBefore(end), ...noteRow)],
          [at.add(32)],
        ),
      ]),
      ...eachWord(declare, { mask, words, size: 1 / 8 }, [seen], (word) => [
        word.set(i32.and(word, i32.load(seen))),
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

/** Starts a mask with all its rows. `last` is its last word. */
function setAll(): Kernel {
  return kernel((_, mask, words, last) => [
    repeatWhile(words, () => [i32.store(mask, -1), mask.add(4), words.add(-1)]),
    i32.store(i32.sub(mask, 4), last),
    0,
  ]);
}

export const maskKernels = () => ({
  setAll: setAll(),
  inRange8: inRange(1),
  inRange16: inRange(2),
  inRange32: inRange(4),
  inRangeOfDoubles: inRangeOfDoubles(),
  less8: less(1),
  less16: less(2),
  less32: less(4),
  inSet8: inSet(1),
  inSet16: inSet(2),
  inSet32: inSet(4),
  inSmallSet8: inSmallSet(1),
  inSmallSet16: inSmallSet(2),
  inSmallSet32: inSmallSet(4),
  showSigns: showSigns(),
  listRows: listRows(),
});

export type MaskKernel = keyof ReturnType<typeof maskKernels>;
