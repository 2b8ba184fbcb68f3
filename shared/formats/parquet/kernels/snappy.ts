// Snappy's elements are mostly a few bytes long, and which kind comes next cannot be predicted. So
// the usual ones, literal or copy, all take one path without a branch: a fixed move of 32 bytes.

import { kernel } from '../../../wasm/assemble.ts';
import {
  attempt,
  copyMemory,
  exit,
  i32,
  i64,
  repeatWhile,
  select,
  V128,
  v128,
  when,
} from '../../../wasm/instructions.ts';

const { add, and, eq, ge, gt, load, load8, lt, or, shl, shr, sub } = i32;

const LITERAL = 0;
const MOVE_BYTES = 32;
/** From this length on, a literal's tag holds the size of its length instead. */
const LONG_LITERAL = 61;

/**
 * For each tag: its length, the high bits of its distance, a mask for the bytes that follow it, and
 * the least distance from which one move will do.
 */
export function snappyTable(): Int32Array {
  const entries = Array.from({ length: 256 }, (_, tag) => {
    const kind = tag & 3;
    const length = kind === 1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
    const isUsual = length <= MOVE_BYTES && kind !== 3;
    return [
      length,
      kind === 1 ? (tag >> 5) << 8 : 0,
      [0, 0xff, 0xffff, -1][kind],
      isUsual ? length : -1,
    ];
  });
  return Int32Array.from(entries.flat());
}

/** Gives 1 if the elements fill the output exactly. The table lies at address 0. */
export const unsnappy = kernel((declare, from, fromEnd, start, end) => {
  const [to, tag, kind, entry, length, distance, source, stop] = Array.from({ length: 8 }, () =>
    declare(),
  );
  const [first, second] = [declare(V128), declare(V128)];

  const longLiteral = [
    from.add(1),
    when(
      ge(length, LONG_LITERAL),
      stop.set(sub(length, LONG_LITERAL - 1)),
      length.set(add(and(load(from), shr(-1, sub(32, shl(stop, 3)))), 1)),
      from.add(stop),
    ),
    when(
      or(gt(from, fromEnd), or(gt(length, sub(fromEnd, from)), gt(length, sub(end, to)))),
      exit(0),
    ),
    copyMemory(to, from, length),
    from.add(length),
    to.add(length),
  ];
  const awkwardCopy = [
    when(ge(sub(distance, 1), sub(to, start)), exit(0)),
    from.add(select(eq(kind, 3), 5, add(kind, 1))),
    stop.set(add(to, length)),
    // A short pattern doubles until it is a word long.
    repeatWhile(lt(sub(to, source), 8), () => [
      i64.store(to, i64.load(source)),
      to.add(sub(to, source)),
    ]),
    repeatWhile(lt(to, stop), () => [i64.store(to, i64.load(source)), to.add(8), source.add(8)]),
    to.set(stop),
  ];

  return [
    to.set(start),
    repeatWhile(lt(from, fromEnd), (next) => [
      when(ge(to, end), exit(0)),
      tag.set(load8(from)),
      kind.set(and(tag, 3)),
      entry.set(shl(tag, 4)),
      length.set(load(entry)),
      distance.set(or(and(load(from, 1), load(entry, 8)), load(entry, 4))),
      source.set(select(kind, sub(to, distance), add(from, 1))),
      attempt((leaveIf) => [
        leaveIf(gt(load(entry, 12), select(kind, distance, MOVE_BYTES))),
        leaveIf(gt(distance, sub(to, start))),
        first.set(v128.load(source)),
        second.set(v128.load(source, 16)),
        v128.store(to, first),
        v128.store(to, second, 16),
        to.add(length),
        from.set(add(add(from, 1), select(kind, kind, add(shr(tag, 2), 1)))),
        next,
      ]),
      when(eq(kind, LITERAL), ...longLiteral, next),
      ...awkwardCopy,
    ]),
    and(eq(from, fromEnd), eq(to, end)),
  ];
});
