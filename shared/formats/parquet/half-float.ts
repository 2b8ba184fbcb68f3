/** The value of an IEEE 754 number of 16 bits. */
export function halfFloat(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent === 0x1f) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  const units = exponent === 0 ? fraction : (fraction | 0x400) * (1 << (exponent - 1));
  return (sign * units) / 2 ** 24;
}
