import { readBloomFilter, sbbfContains } from 'hyparquet/src/bloom.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { xxhash64 } from 'hyparquet/src/xxhash.js';
import { valueAt } from '../../pruning/sorted-values.ts';
import type { Members, Value } from '../../pruning/zone.ts';
import { encodeText } from '../../runtime/scalar/utf8.ts';
import { viewOf } from '../data-view.ts';
import type { FlatField } from './schema.ts';

/** Enough for the header, which tells the size where the footer does not. */
export const BLOOM_HEADER_BYTES = 32;

export function bloomFilterBytes(head: Uint8Array): number {
  const reader = { view: viewOf(head), offset: 0 };
  const { field_1: bitsetBytes } = deserializeTCompactProtocol(reader);
  return reader.offset + Number(bitsetBytes);
}

function littleEndian(value: bigint, width: number): Uint8Array {
  return Uint8Array.from({ length: width }, (_, at) => Number((value >> BigInt(8 * at)) & 0xffn));
}

function storedInteger(value: bigint, field: FlatField): Uint8Array | undefined {
  const { physical, conversion, width } = field;
  if (physical === 'FIXED_LEN_BYTE_ARRAY') return littleEndian(value, width).reverse();
  if (physical !== 'INT32' && physical !== 'INT64') return undefined;
  if (conversion === 'millis') return littleEndian(value / 1000n, width);
  return conversion === 'none' || conversion === 'unsigned'
    ? littleEndian(value, width)
    : undefined;
}

function storedFloats(value: number, { physical }: FlatField): Uint8Array[] | undefined {
  if (Number.isNaN(value) || (physical !== 'FLOAT' && physical !== 'DOUBLE')) return undefined;
  const array = physical === 'FLOAT' ? Float32Array : Float64Array;
  return (value === 0 ? [0, -0] : [value]).map((each) => new Uint8Array(array.of(each).buffer));
}

/** Every way that a writer may have stored the value. Undefined if there are too many to tell. */
function storedForms(value: Value, field: FlatField): Uint8Array[] | undefined {
  if (typeof value === 'string') return [encodeText(value)];
  if (typeof value === 'number') return storedFloats(value, field);
  if (value instanceof Uint8Array) return [value];
  const stored = typeof value === 'bigint' ? storedInteger(value, field) : undefined;
  return stored && [stored];
}

/** Undefined if the filter is of a kind that the format did not have when this was written. */
export function parseBloomFilter(bytes: Uint8Array, field: FlatField): Members | undefined {
  const blocks = readBloomFilter({ view: viewOf(bytes), offset: 0 })?.blocks;
  if (!blocks) return undefined;
  const mayHave = (value: Value) =>
    storedForms(value, field)?.some((form) => sbbfContains(blocks, xxhash64(form))) ?? true;
  return {
    mayHaveAnyOf(values) {
      for (let at = 0; at < values.length; at++) if (mayHave(valueAt(values, at))) return true;
      return false;
    },
  };
}
