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

/** Correctly rounded, which converting and then dividing is not. */
export function decimalToDouble(value: bigint | number, scale: number): number {
  return Number(`${value}e-${scale}`);
}
