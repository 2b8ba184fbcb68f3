export function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

/** The nearest whole quotient, with halves away from zero. The divisor is positive. */
export function divideRounded(value: bigint, divisor: bigint): bigint {
  const half = divisor / 2n;
  return (value < 0n ? value - half : value + half) / divisor;
}

/** Moves unscaled digits to a scale that is `shift` larger, rounding if it is smaller. */
export function rescale(value: bigint, shift: number): bigint {
  return shift >= 0 ? value * powerOfTen(shift) : divideRounded(value, powerOfTen(-shift));
}

/** The powers of ten that a double holds exactly. */
const EXACT_POWERS = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Correctly rounded, which converting and then dividing is not. */
export function decimalToDouble(value: bigint | number, scale: number): number {
  const digits = Number(value);
  // A quotient of two exact doubles is rounded once, as the text's value is.
  if (Number.isSafeInteger(digits) && scale < EXACT_POWERS.length)
    return digits / EXACT_POWERS[scale] + 0;
  return Number(`${value}e-${scale}`);
}
