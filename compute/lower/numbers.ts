// JavaScript's numbers in WebAssembly's types. A whole number is held in the narrowest integer that
// is sure to fit it, and becomes a double where JavaScript might round it.

import {
  type Code,
  choose,
  F64,
  f64,
  I32,
  I64,
  i32,
  i64,
  push,
  select,
} from '../../shared/wasm/instructions.ts';

export interface Num {
  readonly code: Code;
  /** It is whole and fits so many bits, sign included; or it is a `DOUBLE`. A boolean is 0 or 1. */
  readonly bits: number;
  /** It reads no memory and changes nothing, so it may be evaluated where it is not needed. */
  readonly isPure: boolean;
  readonly literal?: number;
}

export const BOOLEAN = 2;
export const WORD = 32;
export const DOUBLE = Infinity;
const MAX_EXACT_BITS = 54;

export function typeOf(bits: number): number {
  if (bits <= WORD) return I32;
  return bits <= MAX_EXACT_BITS ? I64 : F64;
}

/** The result of an operation on these. */
export function made(code: Code, bits: number, ...operands: readonly Num[]): Num {
  return { code, bits, isPure: operands.every((operand) => operand.isPure) };
}

export function literal(value: number): Num {
  const isWhole = Number.isSafeInteger(value) && !Object.is(value, -0);
  const bits = isWhole ? Math.abs(value).toString(2).length + 1 : DOUBLE;
  return { code: constant(value, typeOf(bits)), bits, isPure: true, literal: value };
}

function constant(value: number, type: number): Code {
  if (type === I32) return push(value);
  return type === I64 ? i64.constant(BigInt(value)) : f64.constant(value);
}

/** In a type that is at least as wide as its own. */
export function widened(value: Num, type: number): Code {
  const own = typeOf(value.bits);
  if (own === type) return value.code;
  if (value.literal !== undefined) return constant(value.literal, type);
  if (type === I64) return i64.extendSigned(value.code);
  return own === I32 ? f64.fromInt32(value.code) : f64.fromInt64(value.code);
}

/** As `value | 0`, below 2^63. Kernels take the bits of no larger number. */
export function lowWord({ code, bits }: Num): Code {
  const type = typeOf(bits);
  return type === I32 ? code : i32.wrap(type === I64 ? code : i64.fromFloat64(code));
}

/** Nonzero if JavaScript takes it for true. */
export function truthOf({ code, bits }: Num): Code {
  const type = typeOf(bits);
  if (type === I32) return code;
  return type === I64 ? i64.ne(code, i64.constant(0n)) : f64.gt(f64.abs(code), f64.constant(0));
}

export function conditional(test: Num, ifTrue: Num, ifFalse: Num): Num {
  const bits = Math.max(ifTrue.bits, ifFalse.bits);
  const type = typeOf(bits);
  const sides = [widened(ifTrue, type), widened(ifFalse, type)] as const;
  const code =
    test.isPure && ifTrue.isPure && ifFalse.isPure
      ? select(truthOf(test), ...sides)
      : choose(type, truthOf(test), ...sides);
  return made(code, bits, test, ifTrue, ifFalse);
}

type Instruction = (a: Code, b: Code) => Code;
type ByType = readonly [word: Instruction, long: Instruction, double: Instruction];
type Operator = (a: Num, b: Num) => Num;

function inOneType([word, long, double]: ByType, bits: number, a: Num, b: Num): Code {
  const type = typeOf(bits);
  const instruction = type === I32 ? word : type === I64 ? long : double;
  return instruction(widened(a, type), widened(b, type));
}

function arithmetic(instructions: ByType, bitsOf: (a: Num, b: Num) => number): Operator {
  return (a, b) => {
    const bits = typeOf(bitsOf(a, b)) === F64 ? DOUBLE : bitsOf(a, b);
    return made(inOneType(instructions, bits, a, b), bits, a, b);
  };
}

function comparison(...instructions: ByType): Operator {
  return (a, b) => made(inOneType(instructions, Math.max(a.bits, b.bits), a, b), BOOLEAN, a, b);
}

function bitwise(instruction: Instruction): Operator {
  return (a, b) => made(instruction(lowWord(a), lowWord(b)), WORD, a, b);
}

const withCarry = (a: Num, b: Num) => Math.max(a.bits, b.bits) + 1;

/** Any other product may be -0. */
const ofProduct = (a: Num, b: Num) =>
  (a.literal ?? 0) > 0 || (b.literal ?? 0) > 0 ? a.bits + b.bits - 1 : DOUBLE;

function shiftUnsigned(a: Num, b: Num): Num {
  const shifted = i32.shr(lowWord(a), lowWord(b));
  const dropped = (b.literal ?? 0) & 31;
  return made(dropped > 0 ? shifted : i64.extend(shifted), WORD + 1 - dropped, a, b);
}

export const OPERATORS: Readonly<Record<string, Operator>> = {
  '+': arithmetic([i32.add, i64.add, f64.add], withCarry),
  '-': arithmetic([i32.sub, i64.sub, f64.sub], withCarry),
  '*': arithmetic([i32.mul, i64.mul, f64.mul], ofProduct),
  '/': (a, b) => made(f64.div(widened(a, F64), widened(b, F64)), DOUBLE, a, b),
  '===': comparison(i32.eq, i64.eq, f64.eq),
  '!==': comparison(i32.ne, i64.ne, f64.ne),
  '<': comparison(i32.ltSigned, i64.ltSigned, f64.lt),
  '>': comparison(i32.gtSigned, i64.gtSigned, f64.gt),
  '<=': comparison(i32.leSigned, i64.leSigned, f64.le),
  '>=': comparison(i32.geSigned, i64.geSigned, f64.ge),
  '&': bitwise(i32.and),
  '|': bitwise(i32.or),
  '^': bitwise(i32.xor),
  '<<': bitwise(i32.shl),
  '>>': bitwise(i32.shrSigned),
  '>>>': shiftUnsigned,
};

export const PREFIXES: Readonly<Record<string, (operand: Num) => Num>> = {
  '+': (a) => a,
  '-': (a) =>
    a.literal === undefined ? made(f64.neg(widened(a, F64)), DOUBLE, a) : literal(-a.literal),
  '!': (a) => made(i32.isZero(truthOf(a)), BOOLEAN, a),
  '~': (a) => made(i32.xor(lowWord(a), -1), WORD, a),
};
