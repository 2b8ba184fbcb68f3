import { ShoalError } from '../../errors/shoal-error.ts';
import { formatDouble, formatReal } from '../../types/format.ts';
import { parseDecimal } from '../../types/parse-number.ts';
import { decimal, MAX_DECIMAL_PRECISION } from '../../types/sql-type.ts';
import { roundHalfAway, roundHalfEven } from './floats.ts';
import { tenTo } from './rounding.ts';

/** Bounds on the relative distance from a scaled float to its scaled shortest digits. */
const DOUBLE_SLACK = 2 ** -50;
const REAL_SLACK = 2 ** -22;

function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new ShoalError('numericValueOutOfRange', `cannot cast ${value} to an integer or a decimal`);
}

export function floatToInteger(value: number): number {
  return roundHalfEven(finite(value));
}

/** Rounds the digits that the float prints as, so 1.005 gives 1.01 though it lies a little below. */
export function floatToWideDecimal(value: number, scale: number, isReal: boolean): bigint {
  const digits = (isReal ? formatReal : formatDouble)(finite(value));
  return parseDecimal(digits, decimal(MAX_DECIMAL_PRECISION, scale));
}

export function floatToDecimal(value: number, scale: number, isReal: boolean): number {
  const scaled = value * tenTo(scale);
  const nearest = roundHalfAway(scaled);
  const slack = Math.abs(scaled) * (isReal ? REAL_SLACK : DOUBLE_SLACK);
  const isClearOfTie = Math.abs(scaled - nearest) + slack < 0.5;
  return isClearOfTie ? nearest : Number(floatToWideDecimal(value, scale, isReal));
}
