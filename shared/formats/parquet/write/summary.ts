// What statistics say of a page, a chunk or a file's column.

import { bytesOf } from '../../../memory/copy-bytes.ts';
import { bytesAfter, textAfter } from '../../../pruning/prefix-bounds.ts';
import type { Value } from '../../../pruning/zone.ts';
import { compareDatums } from '../../../types/compare.ts';
import { bytesOfDatum } from '../../../types/datum.ts';
import { DELETED_PATH_ID } from '../../iceberg/model.ts';
import type { Leaf } from './leaves.ts';
import type { Values } from './values.ts';

export interface Bound {
  /** As Parquet stores it. */
  readonly bytes: Uint8Array;
  /** What it is ordered by: its number, or else those bytes. */
  readonly key: Value;
  /** Whether some row holds it. */
  readonly isExact: boolean;
}

export interface Summary {
  readonly nulls: number;
  readonly nans: number;
  /** Of the values other than NaN. Absent if there are none, or their type has no order. */
  readonly bounds?: { readonly lower: Bound; readonly upper: Bound };
}

const MAX_BOUND_BYTES = 64;

const number = new DataView(new ArrayBuffer(8));
const numberBytes = new Uint8Array(number.buffer);

const bytesBound = (bytes: Uint8Array, isExact: boolean): Bound => ({ bytes, key: bytes, isExact });

function prefixOf(bytes: Uint8Array, isText: boolean): Uint8Array {
  let end = MAX_BOUND_BYTES;
  while (isText && (bytes[end] & 0xc0) === 0x80) end--;
  return bytes.slice(0, end);
}

function utf8After(prefix: Uint8Array): Uint8Array | undefined {
  const text = textAfter(bytesOf(prefix).toString());
  return text === undefined ? undefined : bytesOfDatum(text);
}

function shortened(bytes: Uint8Array, { field }: Leaf, isUpper: boolean): Bound {
  // Readers tell from these bounds which data file a file of deletes is for.
  if (bytes.length <= MAX_BOUND_BYTES || field.id === DELETED_PATH_ID) {
    return bytesBound(bytes, true);
  }
  const isText = field.type.kind === 'varchar';
  const prefix = prefixOf(bytes, isText);
  const short = isUpper ? (isText ? utf8After : bytesAfter)(prefix) : prefix;
  return bytesBound(short ?? bytes, !short);
}

function numberOf(bytes: Uint8Array, { physical }: Leaf): bigint | number {
  if (physical === 'BOOLEAN' || physical === 'FIXED_LEN_BYTE_ARRAY') {
    const unsigned = bytes.reduce((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return BigInt.asIntN(8 * bytes.length, unsigned);
  }
  numberBytes.set(bytes);
  if (physical === 'INT32') return BigInt(number.getInt32(0, true));
  if (physical === 'INT64') return number.getBigInt64(0, true);
  return physical === 'FLOAT' ? number.getFloat32(0, true) : number.getFloat64(0, true);
}

function boundOf(bytes: Uint8Array, leaf: Leaf, isUpper: boolean): Bound {
  const { type } = leaf.field;
  if (leaf.physical === 'BYTE_ARRAY' || type.kind === 'uuid')
    return shortened(bytes, leaf, isUpper);
  if (type.kind === 'blob') return bytesBound(bytes, true);
  return { bytes, key: numberOf(bytes, leaf), isExact: true };
}

export function hasOrder({ field }: Leaf): boolean {
  return field.type.kind !== 'interval';
}

export function summaryOf(values: Values, nulls: number, leaf: Leaf): Summary {
  if (values.count === 0 || !hasOrder(leaf)) return { nulls, nans: 0, bounds: undefined };
  const { range, nans } = values.extremes();
  if (!range) return { nulls, nans, bounds: undefined };
  const lower = boundOf(range[0], leaf, false);
  const upper = boundOf(range[1], leaf, true);
  return { nulls, nans, bounds: { lower, upper } };
}

export function compareBounds(a: Bound, b: Bound): number {
  return compareDatums(a.key, b.key);
}

export function mergeSummaries(a: Summary, b: Summary): Summary {
  const [x, y] = [a.bounds, b.bounds];
  const bounds =
    x && y
      ? {
          lower: compareBounds(x.lower, y.lower) <= 0 ? x.lower : y.lower,
          upper: compareBounds(x.upper, y.upper) >= 0 ? x.upper : y.upper,
        }
      : (x ?? y);
  return { nulls: a.nulls + b.nulls, nans: a.nans + b.nans, bounds };
}
