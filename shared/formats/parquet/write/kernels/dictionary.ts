// Each kernel writes a 16-bit code for every value, and gives the number of codes, or -1 as soon as
// it needs more than `most`. `slots` are zeroed, and hold codes plus one. There are 2^`bits` of them.

import { kernel, type Local } from '../../../../wasm/assemble.ts';
import {
  attempt,
  type Code,
  exit,
  I64,
  i32,
  i64,
  integerAt,
  repeatWhile,
  when,
} from '../../../../wasm/instructions.ts';
import { COVERED_BYTES, stringHash } from '../../../../wasm/string-hash.ts';

const { add, and, eq, load, load16, lt, shl, shr, store, store16, sub } = i32;

/** Of a string in the dictionary: its three words, its length and its address. */
export const KEY_BYTES = 32;

const high = (word: Code) => i64.shr(word, i64.constant(32n));

interface Lookup {
  readonly hash: Code;
  /** Runs `onFound` if the value is the entry `code`. */
  ifEqual(code: Code, onFound: Code[]): Code;
  addEntry(code: Code): Code[];
}

/** `lookUp` ends a turn of a kernel's loop: it finds the value's code, or makes one. */
function coder(declare: () => Local, slots: Local, bits: Local, most: Local, codes: Local) {
  const [count, slot, code] = [declare(), declare(), declare()];
  const address = add(slots, shl(slot, 1));
  function lookUp({ hash, ifEqual, addEntry }: Lookup, next: Code): Code[] {
    const finish = [store16(codes, code), codes.add(2), next];
    return [
      slot.set(shr(hash, sub(32, bits))),
      repeatWhile(load16(address), () => [
        code.set(sub(load16(address), 1)),
        ifEqual(code, finish),
        slot.set(and(add(slot, 1), sub(shl(1, bits), 1))),
      ]),
      when(eq(count, most), exit(-1)),
      code.set(count),
      count.add(1),
      store16(address, count),
      ...addEntry(code),
      ...finish,
    ];
  }
  return { count, lookUp };
}

/** For values of 4 or 8 bytes. Each new one is added to `entries`. */
export const codeWords = kernel((declare, from, end, size, entries, slots, bits, most, codes) => {
  const { count, lookUp } = coder(declare, slots, bits, most, codes);
  const value = declare(I64);
  const entry = (code: Code) => add(entries, i32.mul(code, size));
  const lookup: Lookup = {
    hash: i32.wrap(high(i64.mul(i64.xor(value, high(value)), i64.constant(0x9e3779b97f4a7c15n)))),
    ifEqual: (code, onFound) => when(i64.eq(integerAt(entry(code), size), value), ...onFound),
    addEntry: (code) => [i64.store(entry(code), value)],
  };
  return [
    repeatWhile(lt(from, end), (next) => [
      value.set(integerAt(from, size)),
      from.add(size),
      ...lookUp(lookup, next),
    ]),
    count,
  ];
});

/** For the `chosen` strings. The number of each new one is added to `firsts`. */
export const codeStrings = kernel(
  (declare, chosen, end, offsets, bytes, keys, firsts, slots, bits, most, codes) => {
    const { count, lookUp } = coder(declare, slots, bits, most, codes);
    const [string, offset, start, length, key, at] = Array.from({ length: 6 }, () => declare());
    const { compute, words, hash } = stringHash(declare, start, length);
    const findKey = (code: Code) => key.set(add(keys, i32.mul(code, KEY_BYTES)));
    const differ = (a: Code, b: Code) => i32.xor(i64.eq(a, b), 1);
    const lookup: Lookup = {
      hash: i32.wrap(high(hash)),
      ifEqual: (code, onFound) =>
        attempt((leaveIf) => [
          findKey(code),
          ...words.map((word, index) => leaveIf(differ(i64.load(key, 8 * index), word))),
          leaveIf(i32.xor(load(key, 24), length)),
          when(
            i32.gt(length, COVERED_BYTES),
            at.set(8),
            repeatWhile(lt(add(at, 8), length), () => [
              leaveIf(differ(i64.load(add(start, at)), i64.load(add(load(key, 28), at)))),
              at.add(8),
            ]),
          ),
          ...onFound,
        ]),
      addEntry: (code) => [
        findKey(code),
        ...words.map((word, index) => i64.store(key, word, 8 * index)),
        store(key, length, 24),
        store(key, start, 28),
        store(add(firsts, shl(code, 2)), string),
      ],
    };
    return [
      repeatWhile(lt(chosen, end), (next) => [
        string.set(load(chosen)),
        chosen.add(4),
        offset.set(add(offsets, shl(string, 2))),
        start.set(add(bytes, load(offset))),
        length.set(sub(load(offset, 4), load(offset))),
        ...compute,
        ...lookUp(lookup, next),
      ]),
      count,
    ];
  },
);
