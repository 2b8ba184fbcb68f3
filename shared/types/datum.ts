/** Each part is a safe integer, which bounds the time part to about 285 years. */
export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: number;
}

/**
 * One value, off the hot path: a literal, a parameter, a statistic. Its SQL type says how to read
 * it. Every exact type is a bigint: BOOLEAN 0 or 1, DECIMAL unscaled, TIME microseconds since
 * midnight, and since 1970 DATE days, TIMESTAMP and TIMESTAMPTZ microseconds, and TIMESTAMP_NS
 * nanoseconds. REAL and DOUBLE are numbers. BLOB, UUID and nested values are their bytes.
 */
export type Datum = null | bigint | number | string | Uint8Array | Interval;

export function isInterval(value: Datum): value is Interval {
  return value !== null && typeof value === 'object' && !(value instanceof Uint8Array);
}

const encoder = new TextEncoder();

/** What a vector of the class `text` holds for the value. */
export function bytesOfDatum(value: string | Uint8Array): Uint8Array {
  return typeof value === 'string' ? encoder.encode(value) : value;
}
