// The WebAssembly instructions that our kernels use, as functions from operands to bytes. They nest
// as expressions do, and a number stands for that 32-bit constant.

/** A branch names its target by a label, and learns the depth when the function is put together. */
export interface Label {
  readonly name: string;
}

export type Token = number | { readonly enter: Label } | { readonly target: Label } | 'leave';
/** Nested, so that an instruction need not copy its operands. */
export type Code = readonly (Token | Code)[];
export type Operand = Code | number;

export const I32 = 0x7f;
export const I64 = 0x7e;
export const F64 = 0x7c;
export const V128 = 0x7b;
const SIMD = 0xfd;
const NO_RESULT = 0x40;
const ELSE = 0x05;

export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)];
}

function signed(value: number): number[] {
  return value >= -0x40 && value < 0x40
    ? [value & 0x7f]
    : [(value & 0x7f) | 0x80, ...signed(value >> 7)];
}

const operand = (code: Operand): Code => (typeof code === 'number' ? [0x41, signed(code)] : code);

export function push(...operands: readonly Operand[]): Code {
  return operands.map(operand);
}

const unary =
  (...opcode: number[]) =>
  (a: Operand): Code => [operand(a), opcode];
const binary =
  (...opcode: number[]) =>
  (a: Operand, b: Operand): Code => [operand(a), operand(b), opcode];
const load =
  (...opcode: number[]) =>
  (address: Operand, offset = 0): Code => [operand(address), opcode, 0, unsigned(offset)];
const store =
  (...opcode: number[]) =>
  (address: Operand, value: Operand, offset = 0): Code => [
    push(address, value),
    opcode,
    0,
    unsigned(offset),
  ];
const simd = (opcode: number) => [SIMD, ...unsigned(opcode)];

/** Comparisons and `shr` are unsigned. */
export const i32 = {
  load: load(0x28),
  load8: load(0x2d),
  load8Signed: load(0x2c),
  load16: load(0x2f),
  load16Signed: load(0x2e),
  store: store(0x36),
  store8: store(0x3a),
  store16: store(0x3b),
  isZero: unary(0x45),
  eq: binary(0x46),
  ne: binary(0x47),
  ltSigned: binary(0x48),
  lt: binary(0x49),
  gtSigned: binary(0x4a),
  gt: binary(0x4b),
  leSigned: binary(0x4c),
  geSigned: binary(0x4e),
  ge: binary(0x4f),
  leadingZeros: unary(0x67),
  trailingZeros: unary(0x68),
  countOnes: unary(0x69),
  add: binary(0x6a),
  sub: binary(0x6b),
  mul: binary(0x6c),
  and: binary(0x71),
  or: binary(0x72),
  xor: binary(0x73),
  shl: binary(0x74),
  shrSigned: binary(0x75),
  shr: binary(0x76),
  wrap: unary(0xa7),
};

function signed64(value: bigint): number[] {
  const low = Number(value & 0x7fn);
  return value >= -0x40n && value < 0x40n ? [low] : [low | 0x80, ...signed64(value >> 7n)];
}

export const i64 = {
  constant: (value: bigint): Code => [0x42, ...signed64(BigInt.asIntN(64, value))],
  load: load(0x29),
  store: store(0x37),
  eq: binary(0x51),
  ne: binary(0x52),
  ltSigned: binary(0x53),
  lt: binary(0x54),
  gtSigned: binary(0x55),
  leSigned: binary(0x57),
  geSigned: binary(0x59),
  add: binary(0x7c),
  sub: binary(0x7d),
  mul: binary(0x7e),
  and: binary(0x83),
  or: binary(0x84),
  xor: binary(0x85),
  shl: binary(0x86),
  shrSigned: binary(0x87),
  shr: binary(0x88),
  rotateLeft: binary(0x89),
  extendSigned: unary(0xac),
  extend: unary(0xad),
  /** The whole number nearest zero, or the nearest that fits. */
  fromFloat64: unary(0xfc, 0x06),
};

export const f64 = {
  constant: (value: number): Code => [0x44, ...new Uint8Array(Float64Array.of(value).buffer)],
  load: load(0x2b),
  store: store(0x39),
  eq: binary(0x61),
  ne: binary(0x62),
  lt: binary(0x63),
  gt: binary(0x64),
  le: binary(0x65),
  ge: binary(0x66),
  abs: unary(0x99),
  neg: unary(0x9a),
  ceil: unary(0x9b),
  floor: unary(0x9c),
  trunc: unary(0x9d),
  add: binary(0xa0),
  sub: binary(0xa1),
  mul: binary(0xa2),
  div: binary(0xa3),
  min: binary(0xa4),
  max: binary(0xa5),
  fromInt32: unary(0xb7),
  fromInt64: unary(0xb9),
};

export const v128 = {
  load: load(...simd(0x00)),
  /** Eight bytes, twice over. */
  loadTwice: load(...simd(0x0a)),
  store: store(...simd(0x0b)),
  constant: (bytes: readonly number[]): Code => [...simd(0x0c), ...bytes],
  and: binary(...simd(0x4e)),
  andNot: binary(...simd(0x4f)),
  or: binary(...simd(0x50)),
  xor: binary(...simd(0x51)),
  /** Bit by bit. */
  select: (mask: Code, ifSet: Code, ifClear: Code): Code => [
    ...ifSet,
    ...ifClear,
    ...mask,
    ...simd(0x52),
  ],
  anyTrue: unary(...simd(0x53)),
  /** Picks 16 of the operands' 32 bytes. */
  shuffle: (a: Code, b: Code, bytes: readonly number[]): Code => [
    ...a,
    ...b,
    ...simd(0x0d),
    ...bytes,
  ],
};

// Lanes are signed, unless a name says otherwise.

export const i8x16 = {
  splat: unary(...simd(0x0f)),
  /** The vector with one lane replaced by the byte at an address. */
  loadLane: (address: Code, vector: Code, lane: number): Code => [
    ...address,
    ...vector,
    ...simd(0x54),
    0,
    0,
    lane,
  ],
  /** For each byte of the second operand, that byte of the first. */
  swizzle: binary(...simd(0x0e)),
  eq: binary(...simd(0x23)),
  lt: binary(...simd(0x25)),
  narrow: binary(...simd(0x65)),
  shrUnsigned: binary(...simd(0x6d)),
  add: binary(...simd(0x6e)),
  sub: binary(...simd(0x71)),
  minUnsigned: binary(...simd(0x77)),
  /** The top bit of each byte. */
  bitmask: unary(...simd(0x64)),
};

export const i16x8 = {
  /** Widens eight bytes. */
  load8: load(...simd(0x01)),
  splat: unary(...simd(0x10)),
  eq: binary(...simd(0x2d)),
  lt: binary(...simd(0x2f)),
  narrow: binary(...simd(0x85)),
  shr: binary(...simd(0x8c)),
  sub: binary(...simd(0x91)),
  minUnsigned: binary(...simd(0x97)),
};

export const f64x2 = {
  loadSplat: load(...simd(0x0a)),
  le: binary(...simd(0x4b)),
  bitmask: unary(...simd(0xc4)),
};

export const i32x4 = {
  /** Widens four halves. */
  load16: load(...simd(0x03)),
  widenLow: unary(...simd(0xa7)),
  lane: (vector: Code, lane: number): Code => [...vector, ...simd(0x1b), lane],
  splat: unary(...simd(0x11)),
  eq: binary(...simd(0x37)),
  lt: binary(...simd(0x39)),
  add: binary(...simd(0xae)),
  sub: binary(...simd(0xb1)),
  minUnsigned: binary(...simd(0xb7)),
  mul: binary(...simd(0xb5)),
  shr: binary(...simd(0xac)),
  shrUnsigned: binary(...simd(0xad)),
  min: binary(...simd(0xb6)),
  max: binary(...simd(0xb8)),
};

/** The signed integer of 1 to 8 bytes at an address. Of one of 16, its low half. */
export function integerAt(address: Code, size: Code): Code {
  const excess = i64.extend(i32.sub(64, i32.shl(size, 3)));
  return i64.shrSigned(i64.shl(i64.load(address), excess), excess);
}

export const exit = unary(0x0f);

/** Evaluates both sides, and takes no branch. */
export function select(condition: Code, ifTrue: Operand, ifFalse: Operand): Code {
  return [...push(ifTrue, ifFalse, condition), 0x1b];
}

export function copyMemory(to: Operand, from: Operand, bytes: Operand): Code {
  return [...push(to, from, bytes), 0xfc, 0x0a, 0, 0];
}

function structure(opcode: number, label: Label, body: Code, result = NO_RESULT): Code {
  return [opcode, result, { enter: label }, body, 'leave'];
}

/** A jump to its label leaves it. */
export const block = (label: Label, ...body: Code[]) => structure(0x02, label, body);
/** A jump to its label starts it again. */
export const loop = (label: Label, ...body: Code[]) => structure(0x03, label, body);
export const jump = (target: Label): Code => [0x0c, { target }];
export const jumpIf = (condition: Code, target: Label): Code => [condition, 0x0d, { target }];

export function when(condition: Code, ...body: Code[]): Code {
  return [condition, structure(0x04, { name: 'when' }, body)];
}

export function either(condition: Code, ifTrue: Code[], ifFalse: Code[]): Code {
  return when(condition, ifTrue, [ELSE], ifFalse);
}

/** Evaluates only one side, which gives a value of that type. */
export function choose(type: number, condition: Code, ifTrue: Code, ifFalse: Code): Code {
  return [condition, structure(0x04, { name: 'choose' }, [ifTrue, ELSE, ifFalse], type)];
}

/** Runs the body, which is given a way to leave it if a condition holds. */
export function attempt(body: (leaveIf: (condition: Code) => Code) => Code[]): Code {
  const label = { name: 'attempt' };
  return block(label, ...body((condition) => jumpIf(condition, label)));
}

/** Runs the body for as long as the condition holds. The body is given a jump to the next turn. */
export function repeatWhile(condition: Code, body: (next: Code) => Code[]): Code {
  const label = { name: 'repeat' };
  return loop(label, when(condition, ...body(jump(label)), jump(label)));
}

/** Runs the body until it leaves an `attempt` around this. */
export function repeat(...body: Code[]): Code {
  const label = { name: 'repeat' };
  return loop(label, ...body, jump(label));
}
