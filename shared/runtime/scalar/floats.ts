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

export function naturalLogarithm(value: number): number {
  if (value <= 0) {
    const what = value === 0 ? 'zero' : 'a negative number';
    throw new ShoalError('invalidArgumentForLogarithm', `cannot take logarithm of ${what}`);
  }
  return Math.log(value);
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
