// Misra and Gries's summary. A count is never too high, and too low by at most a 33rd of the rows,
// however many summaries were merged and in whatever order.

import { bytesOf } from '../memory/copy-bytes.ts';
import { type Datum, isInterval } from '../types/datum.ts';
import { isBinary, isExact, isFloat, type SqlType } from '../types/sql-type.ts';

const MAX_VALUES = 32;
/** Longer values would swell every commit. */
const MAX_KEY_LENGTH = 64;

export type Counts<Key> = ReadonlyMap<Key, number>;

/** Lowers all counts alike, until few enough are left. */
export function keepCommon<Key>(counts: Counts<Key>): Counts<Key> {
  if (counts.size <= MAX_VALUES) return counts;
  const floor = Float64Array.from(counts.values()).sort()[counts.size - MAX_VALUES - 1];
  const kept = new Map<Key, number>();
  for (const [key, count] of counts) if (count > floor) kept.set(key, count - floor);
  return kept;
}

export function mergeCounts(a: Counts<string>, b: Counts<string>): Counts<string> {
  const sums = new Map(a);
  for (const [key, count] of b) sums.set(key, (sums.get(key) ?? 0) + count);
  return keepCommon(sums);
}

/** The text that stands for a value, if it is one to keep. */
export function keyOfValue(value: Datum): string | undefined {
  if (value === null || isInterval(value)) return undefined;
  const key = value instanceof Uint8Array ? bytesOf(value).toString('base64') : String(value);
  return key.length <= MAX_KEY_LENGTH ? key : undefined;
}

export function valueOfKey(key: string, type: SqlType): Datum {
  if (isExact(type)) return BigInt(key);
  if (isFloat(type)) return Number(key);
  return isBinary(type) ? Uint8Array.from(Buffer.from(key, 'base64')) : key;
}
