import { assert, defined } from '../../../shared/errors/assert.ts';
import { isWide, type ValueClass } from '../../../shared/types/value-class.ts';
import { type Code, js, rt } from '../fragments/code.ts';

/**
 * A non-NULL value in variables. Narrow integers and floats are one number, `int64` two 32-bit
 * limbs, `int128` a BigInt, text a range of a byte array, and an interval three numbers.
 */
export interface Scalar {
  readonly class: ValueClass;
  readonly parts: readonly Code[];
  /** For text that is read from a vector: gives a DataView of its bytes, to take four at a time. */
  readonly words?: () => Code;
}

export interface TextParts {
  readonly bytes: Code;
  readonly start: Code;
  readonly end: Code;
}

export interface IntervalParts {
  readonly months: Code;
  readonly days: Code;
  readonly micros: Code;
}

/** A whole number (a boolean is 0 or 1) or a float, as the result's type says. */
export function numberScalar(value: Code): Scalar {
  return { class: 'int53', parts: [value] };
}

export function bigintScalar(value: Code): Scalar {
  return { class: 'int128', parts: [value] };
}

export function textScalar({ bytes, start, end }: TextParts): Scalar {
  return { class: 'text', parts: [bytes, start, end] };
}

export function intervalScalar({ months, days, micros }: IntervalParts): Scalar {
  return { class: 'interval', parts: [months, days, micros] };
}

/** The nearest double, if the scalar is wide. A narrow integer may be -0. */
export function asNumber({ class: valueClass, parts }: Scalar): Code {
  if (valueClass === 'int64') return js`${parts[1]} * 0x100000000 + (${parts[0]} >>> 0)`;
  return valueClass === 'int128' ? js`Number(${parts[0]})` : parts[0];
}

export function asBigInt({ class: valueClass, parts }: Scalar): Code {
  if (valueClass === 'int64') return js`${rt.joinLimbs}(${parts[0]}, ${parts[1]})`;
  return valueClass === 'int128' ? parts[0] : js`BigInt(${parts[0]})`;
}

export function asText({ class: valueClass, parts }: Scalar): TextParts {
  assert(valueClass === 'text', 'a text value');
  return { bytes: parts[0], start: parts[1], end: parts[2] };
}

/** The parts of text that has `words`, with those for its bytes. */
export function inWords({ words, parts }: Scalar): Code[] {
  return [defined(words, 'view of text')(), parts[1], parts[2]];
}

export function asInterval({ class: valueClass, parts }: Scalar): IntervalParts {
  assert(valueClass === 'interval', 'an interval value');
  return { months: parts[0], days: parts[1], micros: parts[2] };
}

function asLimbs(scalar: Scalar): Code[] {
  const [value] = scalar.parts;
  if (isWide(scalar.class)) return [js`${rt.lowLimb}(${value})`, js`${rt.highLimb}(${value})`];
  return [js`${value} | 0`, js`Math.floor(${value} / 0x100000000) | 0`];
}

/** The same value in another class, which must be able to hold it. */
export function convert(scalar: Scalar, target: ValueClass): Scalar {
  if (scalar.class === target) return scalar;
  if (target === 'int128') return bigintScalar(asBigInt(scalar));
  return { class: target, parts: target === 'int64' ? asLimbs(scalar) : [asNumber(scalar)] };
}
