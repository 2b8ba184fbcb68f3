import { bytesAfter, textAfter } from '../../pruning/prefix-bounds.ts';
import type { Value, Zone } from '../../pruning/zone.ts';
import {
  daysFromCivil,
  floorMod,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  monthOf,
  yearOf,
} from '../../types/calendar.ts';
import { DATE, INTEGER, isMoment, type SqlType } from '../../types/sql-type.ts';
import type { Transform } from './model.ts';

const PLAIN = ['identity', 'year', 'month', 'day', 'hour', 'void'] as const;
const EPOCH_YEAR = 1970;

/** A transform that is not known only rules out pruning by it. */
export function parseTransform(text: string): Transform {
  const name = text.toLowerCase();
  const [, kind, digits] = /^(bucket|truncate)\[\s*([1-9]\d{0,9})\s*\]$/.exec(name) ?? [];
  if (kind === 'bucket') return { kind, count: Number(digits) };
  if (kind === 'truncate') return { kind, width: Number(digits) };
  return { kind: PLAIN.find((plain) => plain === name) ?? 'unknown' };
}

export function transformName(transform: Transform): string {
  if (transform.kind === 'bucket') return `bucket[${transform.count}]`;
  return transform.kind === 'truncate' ? `truncate[${transform.width}]` : transform.kind;
}

/** The type of the partition values that it makes from a column. */
export function resultType({ kind }: Transform, source: SqlType): SqlType {
  if (kind === 'day') return DATE;
  return kind === 'bucket' || kind === 'year' || kind === 'month' || kind === 'hour'
    ? INTEGER
    : source;
}

export function monthsSinceEpoch(days: number): number {
  return (yearOf(days) - EPOCH_YEAR) * 12 + monthOf(days) - 1;
}

/** Bounds on the values that an order-keeping transform turns into results from `min` to `max`. */
export function sourceBounds(
  transform: Transform,
  type: SqlType,
  min: Value,
  max: Value,
): Pick<Zone, 'min' | 'max'> {
  if (transform.kind === 'truncate') return truncatedBounds(transform.width, min, max);
  if (typeof min !== 'bigint' || typeof max !== 'bigint' || !isMoment(type)) return {};
  const start = (period: bigint) => {
    const micros = startOf(transform, period);
    if (type.kind === 'date') return micros / BigInt(MICROS_PER_DAY);
    return type.kind === 'timestamp_ns' ? micros * 1000n : micros;
  };
  // Iceberg's Java library once rounded towards 1970, and so put earlier rows one period late.
  const mayBeLate = min <= 0n && !(type.kind === 'date' && transform.kind === 'day');
  return { min: start(mayBeLate ? min - 1n : min), max: start(max + 1n) - 1n };
}

/** The first microsecond of a period, which is counted from 1970. */
function startOf({ kind }: Transform, period: bigint): bigint {
  if (kind === 'hour') return period * BigInt(MICROS_PER_HOUR);
  if (kind === 'day') return period * BigInt(MICROS_PER_DAY);
  const months = Number(period) * (kind === 'year' ? 12 : 1);
  const days = daysFromCivil(EPOCH_YEAR + Math.floor(months / 12), floorMod(months, 12) + 1, 1);
  return BigInt(days) * BigInt(MICROS_PER_DAY);
}

function truncatedBounds(width: number, min: Value, max: Value): Pick<Zone, 'min' | 'max'> {
  if (typeof min === 'bigint' && typeof max === 'bigint') {
    return wraps(min, width) || wraps(max, width) ? {} : { min, max: max + BigInt(width - 1) };
  }
  if (typeof max === 'string') return { min, max: [...max].length < width ? max : textAfter(max) };
  if (max instanceof Uint8Array) return { min, max: max.length < width ? max : bytesAfter(max) };
  return {};
}

/** Java's arithmetic takes the very least integers round to a result that is no multiple. */
function wraps(result: bigint, width: number): boolean {
  return result % BigInt(width) !== 0n;
}
