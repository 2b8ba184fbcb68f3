// Iceberg's binary form of one value, in which manifests keep their bounds.

import { isUtf8 } from 'node:buffer';
import { bytesOf } from '../../memory/copy-bytes.ts';
import type { Value } from '../../pruning/zone.ts';
import { compareDatums } from '../../types/compare.ts';
import { bytesOfDatum, isInterval } from '../../types/datum.ts';
import { isFloat, isNested, type SqlType, type TypeKind } from '../../types/sql-type.ts';
import type { ColumnMetrics } from './model.ts';

const FOUR_BYTES: ReadonlySet<TypeKind> = new Set(['smallint', 'integer', 'date', 'real']);

/** Big-endian two's complement, in `length` bytes or as few as hold it. */
export function unscaledBytes(value: bigint, length = leastBytes(value)): Buffer {
  const hex = BigInt.asUintN(length * 8, value).toString(16);
  return Buffer.from(hex.padStart(length * 2, '0'), 'hex');
}

function leastBytes(value: bigint): number {
  return ((value < 0n ? ~value : value).toString(2).length >> 3) + 1;
}

/** Undefined for the types whose order in Iceberg is not their order here. */
export function encodeValue(value: Value, type: SqlType): Buffer | undefined {
  if (isInterval(value) || isNested(type)) return undefined;
  if (typeof value === 'string' || value instanceof Uint8Array) return bytesOf(bytesOfDatum(value));
  if (type.kind === 'boolean') return Buffer.of(Number(value));
  if (type.kind === 'decimal') return unscaledBytes(BigInt(value));
  const isShort = FOUR_BYTES.has(type.kind);
  const bytes = Buffer.alloc(isShort ? 4 : 8);
  if (typeof value === 'number') bytes[isShort ? 'writeFloatLE' : 'writeDoubleLE'](value);
  else if (isShort) bytes.writeInt32LE(Number(value));
  else bytes.writeBigInt64LE(value);
  return bytes;
}

/**
 * Undefined if the bytes are no value of the type. The width of a number goes by its bytes, since
 * the column may have been widened after they were written.
 */
export function decodeValue(bytes: Buffer, type: SqlType): Value | undefined {
  const { length } = bytes;
  switch (type.kind) {
    case 'varchar':
      return isUtf8(bytes) ? bytes.toString() : undefined;
    case 'blob':
    case 'uuid':
      return new Uint8Array(bytes);
    case 'boolean':
      return length > 0 ? BigInt(bytes[0] !== 0) : undefined;
    case 'decimal':
      return length > 0
        ? BigInt.asIntN(length * 8, BigInt(`0x${bytes.toString('hex')}`))
        : undefined;
    case 'interval':
    case 'list':
    case 'struct':
    case 'map':
      return undefined;
    default:
      if (length === 4) return isFloat(type) ? bytes.readFloatLE() : BigInt(bytes.readInt32LE());
      if (length === 8) return isFloat(type) ? bytes.readDoubleLE() : bytes.readBigInt64LE();
      return undefined;
  }
}

/** Bounds that cannot be true are left out: old writers gave NaN, and Java orders UUIDs signed. */
export function decodeBounds(
  least: unknown,
  greatest: unknown,
  type: SqlType,
): Pick<ColumnMetrics, 'lower' | 'upper'> {
  const lower = least instanceof Buffer ? decodeValue(least, type) : undefined;
  const upper = greatest instanceof Buffer ? decodeValue(greatest, type) : undefined;
  if (Number.isNaN(lower) || Number.isNaN(upper)) return {};
  const isReversed = lower !== undefined && upper !== undefined && compareDatums(lower, upper) > 0;
  return isReversed ? {} : { lower, upper };
}
