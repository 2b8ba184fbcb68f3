import { ShoalError } from '../../errors/shoal-error.ts';
import { failDivisionByZero, failFloatOverflow } from './failures.ts';

/** An infinite result is an overflow, unless an operand was infinite already. */
export function checkFloat(result: number, a: number, b: number): number {
  if (Math.abs(result) === Number.POSITIVE_INFINITY && Number.isFinite(a) && Number.isFinite(b)) {
    failFloatOverflow();
  }
  return result;
}

export function floatDivisor(dividend: number, divisor: number): number {
  if (divisor === 0 && !Number.isNaN(dividend)) failDivisionByZero();
  return divisor;
}

export function narrowToReal(value: number): number {
  const real = checkFloat(Math.fround(value), value, value);
  if (real === 0 && value !== 0) {
    throw new ShoalError('numericValueOutOfRange', 'value out of range: too small for REAL');
  }
  return real;
}

export function roundHalfEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 ? 2 * Math.round(value / 2) : nearest;
}

export function roundHalfAway(value: number): number {
  return value < 0 ? -Math.round(-value) : Math.round(value);
}

export function squareRoot(value: number): number {
  if (value < 0) {
    throw new ShoalError('invalidArgumentForPower', 'cannot take square root of a negative number');
  }
  return Math.sqrt(value);
}

export function logarithmArgument(value: number): number {
  if (value <= 0) {
    const what = value === 0 ? 'zero' : 'a negative number';
    throw new ShoalError('invalidArgumentForLogarithm', `cannot take logarithm of ${what}`);
  }
  return value;
}

/** A whole power of the base gives a whole number, which the quotient alone may miss. */
export function logarithmToBase(base: number, value: number): number {
  if (Number.isNaN(base) || Number.isNaN(value)) return Number.NaN;
  const divisor = Math.log(logarithmArgument(base));
  const dividend = Math.log(logarithmArgument(value));
  const quotient = dividend / floatDivisor(dividend, divisor);
  return base ** Math.round(quotient) === value ? Math.round(quotient) + 0 : quotient;
}

export function raiseToPower(base: number, exponent: number): number {
  if (base === 0 && exponent < 0) {
    throw new ShoalError('invalidArgumentForPower', 'zero raised to a negative power is undefined');
  }
  if (base < 0 && Math.floor(exponent) < exponent) {
    const message = 'a negative number raised to a non-integer power has no real result';
    throw new ShoalError('invalidArgumentForPower', message);
  }
  // IEEE 754 gives 1 for these, where JavaScript gives NaN.
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  return checkFloat(base ** exponent, base, exponent);
}

/** A result of NaN is an error, unless the argument was NaN already. */
export function checkDomain(result: number, argument: number): number {
  if (Number.isNaN(result) && !Number.isNaN(argument)) {
    throw new ShoalError('numericValueOutOfRange', `input ${argument} is out of range`);
  }
  return result;
}

export function widthBucket(value: number, from: number, to: number, count: number): number {
  if (count <= 0 || Number.isNaN(value) || !Number.isFinite(to - from) || from === to) {
    const message =
      'width_bucket needs a number, two finite bounds that differ and a count greater than zero';
    throw new ShoalError('invalidArgumentForWidthBucket', message);
  }
  if (from > to) return widthBucket(-value, -from, -to, count);
  if (value < from) return 0;
  if (value >= to) return count + 1;
  return Math.min(Math.floor((count * (value - from)) / (to - from)) + 1, count);
}
