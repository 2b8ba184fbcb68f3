// Σxy - ΣxΣy/n cancels badly unless its sums are exact. So a double is cut into digits, at every
// 22nd power of two, and digits are summed place by place: a billion fit a double without rounding.
// Places wrap round, so that a few sums serve all magnitudes. Two digits meet in one place, and may
// round, only if the values differ by more than a factor of two, and then little cancels.

import { decimalToDouble } from '../../types/decimal.ts';
import { failFloatOverflow } from './failures.ts';

const DIGIT_BITS = 22;
const BASE = 2 ** DIGIT_BITS;
/** How many digits the 53 bits of a double can touch, and the 106 of a product. */
export const VALUE_PLACES = 4;
export const PRODUCT_PLACES = 6;

const LEAST_EXPONENT = -1074;
/** By digit, the value of its lowest bit. */
const UNITS = Float64Array.from({ length: 96 }, (_, at) => 2 ** (at * DIGIT_BITS + LEAST_EXPONENT));
const DOUBLE = new DataView(new ArrayBuffer(8));

/** The power of two of a double's last bit. */
function exponentOf(value: number): number {
  DOUBLE.setFloat64(0, value);
  return Math.max((DOUBLE.getUint16(0) >> 4) & 0x7ff, 1) - 1 + LEAST_EXPONENT;
}

/** NaN unless the value is finite. */
function digitOf(value: number, place: number, places: number): number {
  const lowest = ((exponentOf(value) - LEAST_EXPONENT) / DIGIT_BITS) | 0;
  const digit = lowest + ((place + places - (lowest % places)) % places);
  if (digit >= UNITS.length) return value * 0;
  const whole = Math.trunc(value / UNITS[digit]);
  return (whole - Math.trunc(whole / BASE) * BASE) * UNITS[digit];
}

export function valueDigit(place: number, value: number): number {
  return digitOf(value, place, VALUE_PLACES);
}

/** The upper 26 bits, after Dekker: products of halves are exact. */
function upperHalf(value: number): number {
  const scaled = value * (2 ** 27 + 1);
  return scaled - (scaled - value);
}

export function productDigit(place: number, x: number, y: number): number {
  const product = x * y;
  const xHigh = upperHalf(x);
  const yHigh = upperHalf(y);
  const xLow = x - xHigh;
  const yLow = y - yHigh;
  const lost = xHigh * yHigh - product + xHigh * yLow + xLow * yHigh + xLow * yLow;
  if (!Number.isFinite(lost) && Number.isFinite(x) && Number.isFinite(y)) failFloatOverflow();
  return digitOf(product, place, PRODUCT_PLACES) + digitOf(lost, place, PRODUCT_PLACES);
}

/** `sums` are those of x, y and xy, and `scale` is that of the last. */
export function decimalComoment(count: number, sums: readonly bigint[], scale: number): number {
  const [x, y, xy] = sums;
  return decimalToDouble(BigInt(count) * xy - x * y, scale) / count;
}

/** A whole number times a power of two. */
type Dyadic = readonly [whole: bigint, exponent: number];

function add(a: Dyadic, b: Dyadic): Dyadic {
  if (a[0] === 0n || b[0] === 0n) return a[0] === 0n ? b : a;
  return a[1] < b[1] ? add(b, a) : [(a[0] << BigInt(a[1] - b[1])) + b[0], b[1]];
}

function exactSum(values: readonly number[]): Dyadic {
  return values
    .map((value): Dyadic => [BigInt(value / 2 ** exponentOf(value)), exponentOf(value)])
    .reduce(add);
}

/** `sums` are those of the digits of x, then of y, then of xy. */
export function digitComoment(count: number, sums: readonly number[]): number {
  if (!sums.every(Number.isFinite)) return Number.NaN;
  const x = exactSum(sums.slice(0, VALUE_PLACES));
  const y = exactSum(sums.slice(VALUE_PLACES, 2 * VALUE_PLACES));
  const xy = exactSum(sums.slice(2 * VALUE_PLACES));
  const [whole, exponent] = add([xy[0] * BigInt(count), xy[1]], [-x[0] * y[0], x[1] + y[1]]);
  const excess = Math.max(whole.toString(16).length * 4 - 80, 0);
  const half = (exponent + excess) >> 1;
  const mean = Number(whole >> BigInt(excess)) / count;
  return mean * 2 ** half * 2 ** (exponent + excess - half);
}
