import { defined } from '../errors/assert.ts';
import { invalidText, textOutOfRange } from '../errors/data-errors.ts';
import { powerOfTen } from './decimal.ts';
import { rangeOfType } from './range.ts';
import {
  type DecimalType,
  decimal,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  typeName,
} from './sql-type.ts';

const INTEGER_TEXT = /^[+-]?\d+$/;
const NUMBER_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const NON_FINITE_TEXT = /^([+-]?)(?:(nan)|inf|infinity)$/i;

/** `digits` × 10^`exponent`. There are no leading zeros, so zero has no digits. */
interface Numeral {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

function readNumeral(text: string, type: string): Numeral {
  const match = NUMBER_TEXT.exec(text.trim());
  if (!match) throw invalidText(text, type);
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  return {
    negative: sign === '-',
    digits: (whole + fraction).replace(/^0+/, ''),
    exponent: Number(exponent) - fraction.length,
  };
}

export function isIntegerText(text: string): boolean {
  return INTEGER_TEXT.test(text.trim());
}

/** Whether it is a numeral of any size, NaN or an infinity. */
export function isNumberText(text: string): boolean {
  return NUMBER_TEXT.test(text.trim()) || NON_FINITE_TEXT.test(text.trim());
}

export function parseInteger(text: string, type: SqlType): bigint {
  if (!isIntegerText(text)) throw invalidText(text, typeName(type));
  const { min, max } = defined(rangeOfType(type), 'range of an integer type');
  // Building a BigInt takes more than linear time, so look at the size first.
  const value = Number.isFinite(Number(text)) ? BigInt(text) : max + 1n;
  if (value < min || value > max) throw textOutOfRange(text, typeName(type));
  return value;
}

/** Digits beyond the scale are rounded, with halves away from zero. */
export function parseDecimal(text: string, type: DecimalType): bigint {
  const { negative, digits, exponent } = readNumeral(text, 'DECIMAL');
  const kept = digits.length + exponent + type.scale;
  if (digits === '' || kept < 0) return 0n;
  if (kept > type.precision) throw textOutOfRange(text, typeName(type));
  const carry = digits.charAt(kept) >= '5' ? 1n : 0n;
  const size = BigInt(digits.slice(0, kept).padEnd(kept, '0')) + carry;
  if (size >= powerOfTen(type.precision)) throw textOutOfRange(text, typeName(type));
  return negative ? -size : size;
}

/** The narrowest decimal type for a number as it is written. Past 38 digits, the scale gives way. */
export function decimalTypeOf(text: string): DecimalType {
  const { digits, exponent } = readNumeral(text, 'DECIMAL');
  const whole = digits === '' ? 0 : Math.max(digits.length + exponent, 0);
  if (whole > MAX_DECIMAL_PRECISION) throw textOutOfRange(text, 'DECIMAL');
  const scale = Math.min(Math.max(-exponent, 0), MAX_DECIMAL_PRECISION - whole);
  return decimal(Math.max(whole + scale, 1), scale);
}

export function parseDouble(text: string): number {
  return parseFloating(text, 'DOUBLE', Number(text));
}

export function parseReal(text: string): number {
  return parseFloating(text, 'REAL', Math.fround(Number(text)));
}

/** `nearest` stands if the text is a numeral that neither overflows nor vanishes. */
function parseFloating(text: string, type: string, nearest: number): number {
  const special = NON_FINITE_TEXT.exec(text.trim());
  if (special) return special[2] ? Number.NaN : Number(`${special[1]}Infinity`);
  const { digits } = readNumeral(text, type);
  if (!Number.isFinite(nearest) || (nearest === 0 && digits !== '')) {
    throw textOutOfRange(text, type);
  }
  return nearest;
}
