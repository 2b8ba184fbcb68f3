/** Each part is a safe integer, which bounds the time part to about 285 years. */
export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: number;
}

/**
 * One value, off the hot path: a literal, a parameter, a statistic. Its SQL type says how to read
 * it. Every exact type is a bigint: BOOLEAN 0 or 1, DECIMAL unscaled, DATE days and TIMESTAMP
 * microseconds since 1970. REAL and DOUBLE are numbers.
 */
export type Datum = null | bigint | number | string | Interval;
