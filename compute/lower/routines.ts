// The routines that a lowered kernel may call, each as code to put in its place. A test holds them
// to the JavaScript ones.

import { KEY_FACTOR, LIMB_FACTOR } from '../../shared/vectors/hash.ts';
import { hashOfLocal } from '../../shared/vectors/hash-in-wasm.ts';
import {
  type Code,
  F64,
  f64,
  i32,
  i64,
  repeatWhile,
  when,
} from '../../shared/wasm/instructions.ts';
import {
  BOOLEAN,
  conditional,
  DOUBLE,
  literal,
  lowWord,
  made,
  type Num,
  OPERATORS,
  typeOf,
  WORD,
  widened,
} from './numbers.ts';
import type { ArrayRef, Scope } from './scope.ts';
import { refuse } from './syntax.ts';

/** A call's arguments, each lowered when it is asked for. */
export interface Arguments {
  readonly count: number;
  number(index: number): Num;
  array(index: number): ArrayRef;
}

type Routine = (args: Arguments, scope: Scope) => Num;

const long = (value: number) => i64.constant(BigInt(value));

function onDouble(instruction: (a: Code) => Code): Routine {
  return ({ number }) => {
    const value = number(0);
    return made(instruction(widened(value, F64)), DOUBLE, value);
  };
}

function rounding(instruction: (a: Code) => Code): Routine {
  return ({ number }) => {
    const value = number(0);
    return typeOf(value.bits) === F64 ? made(instruction(value.code), DOUBLE, value) : value;
  };
}

function extreme(operator: '<' | '>', ofDoubles: (a: Code, b: Code) => Code): Routine {
  return ({ count, number }, scope) => {
    if (count !== 2) refuse('the extreme of many');
    const [first, second] = [number(0), number(1)];
    if (typeOf(Math.max(first.bits, second.bits)) === F64) {
      return made(ofDoubles(widened(first, F64), widened(second, F64)), DOUBLE, first, second);
    }
    return scope.using(first, (a) =>
      scope.using(second, (b) => conditional(OPERATORS[operator](a, b), a, b)),
    );
  };
}

/** Takes the low words of `count` arguments, and gives a word. */
function onWords(count: number, write: (scope: Scope, ...words: Code[]) => Code): Routine {
  return ({ number }, scope) => {
    const values = Array.from({ length: count }, (_, index) => number(index));
    return made(write(scope, ...values.map(lowWord)), WORD, ...values);
  };
}

function hashInt32(scope: Scope, value: Code): Code {
  const hash = scope.word();
  return [hash.set(value), hashOfLocal(hash)];
}

function hashInt64(scope: Scope, lowLimb: Code, highLimb: Code): Code {
  const low = scope.word();
  const excess = i32.mul(i32.xor(highLimb, i32.shrSigned(low, 31)), LIMB_FACTOR);
  return [low.set(lowLimb), hashInt32(scope, i32.xor(low, excess))];
}

const hashInt53: Routine = ({ number }, scope) => {
  const [value, whole] = [number(0), scope.long()];
  const hash = hashInt64(scope, i32.wrap(whole), i32.wrap(i64.shr(whole, long(32))));
  return made([whole.set(i64.fromFloat64(widened(value, F64))), hash], WORD, value);
};

const mayHaveKeyHash: Routine = ({ array, number }, scope) => {
  const table = array(0);
  const [hash, slot, found] = [scope.word(), scope.word(), scope.word()];
  const look = (next: Code) => [
    slot.set(i32.and(next, i32.sub(table.length, 1))),
    found.set(i32.load(scope.addressOf(table, made(slot, WORD)))),
  ];
  const code = [
    hash.set(lowWord(number(1))),
    found.set(hash),
    when(
      i32.and(i32.ne(table.length, 0), i32.ne(hash, 0)),
      look(hash),
      repeatWhile(i32.and(i32.ne(found, 0), i32.ne(found, hash)), () => look(i32.add(slot, 1))),
    ),
    i32.eq(found, hash),
  ];
  return { code, bits: BOOLEAN, isPure: false };
};

export const ROUTINES: Readonly<Record<string, Routine>> = {
  'Math.abs': onDouble(f64.abs),
  'Math.floor': rounding(f64.floor),
  'Math.ceil': rounding(f64.ceil),
  'Math.trunc': rounding(f64.trunc),
  'Math.min': extreme('<', f64.min),
  'Math.max': extreme('>', f64.max),
  'Math.imul': onWords(2, (_, a, b) => i32.mul(a, b)),
  countOnes: onWords(1, (_, word) => i32.countOnes(word)),
  hashInt32: onWords(1, hashInt32),
  hashInt64: onWords(2, hashInt64),
  hashInt53,
  combineHashes: onWords(2, (_, hash, next) => i32.add(i32.mul(hash, KEY_FACTOR), next)),
  mayHaveKeyHash,
};

/** Adds a signed 64-bit number to a group's four limbs. */
function addToLimbs(scope: Scope, limbs: ArrayRef, group: Num, addend: Code): Code {
  const [at, added, low] = [scope.word(), scope.long(), scope.long()];
  const upper = i64.add(i64.shrSigned(added, long(63)), i64.extend(i64.lt(low, added)));
  return [
    at.set(scope.addressOf(limbs, OPERATORS['*'](group, literal(4)))),
    added.set(addend),
    low.set(i64.add(i64.load(at), added)),
    i64.store(at, low),
    i64.store(at, i64.add(i64.load(at, 8), upper), 8),
  ];
}

/** Those that give no value. */
export const PROCEDURES: Readonly<Record<string, (args: Arguments, scope: Scope) => Code>> = {
  addLimbs({ array, number }, scope) {
    const [low, high] = [2, 3].map((index) => i64.extend(lowWord(number(index))));
    return addToLimbs(scope, array(0), number(1), i64.or(low, i64.shl(high, long(32))));
  },
  carryPending({ array, number }, scope) {
    const pending = scope.word();
    return [
      pending.set(scope.addressOf(array(1), number(2))),
      addToLimbs(scope, array(0), number(2), i64.fromFloat64(f64.load(pending))),
      f64.store(pending, f64.constant(0)),
    ];
  },
};
