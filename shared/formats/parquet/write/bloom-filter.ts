import { BLOCK_BYTES } from './kernels/bloom-filter.ts';
import type { Leaf } from './leaves.ts';
import { endOf, scratch } from './scratch.ts';
import { thriftBytes } from './thrift-bytes.ts';
import type { Values } from './values.ts';

/** For at most one false hit in a hundred. */
const BYTES_PER_VALUE = 10.5 / 8;

/** Equal intervals may differ in their bytes, and booleans have no filter. */
export function canHaveBloomFilter({ field: { type } }: Leaf): boolean {
  return type.kind !== 'boolean' && type.kind !== 'interval';
}

/** The header and the bits, sized as if the values were distinct. */
export function bloomFilterOf(values: Values, leaf: Leaf): Uint8Array {
  const plain = values.plain();
  const width = leaf.physical === 'BYTE_ARRAY' ? 0 : plain.length / values.count;
  // Some readers take only a power of two.
  const size = Math.max(BLOCK_BYTES, 2 ** Math.ceil(Math.log2(values.count * BYTES_PER_VALUE)));
  const bits = scratch.allocate(Uint8Array, size).fill(0);
  const blocks = size / BLOCK_BYTES;
  scratch.kernels.insertValues(plain.byteOffset, endOf(plain), width, bits.byteOffset, blocks);
  // The algorithm, the hash and the compression are each the first of their kind.
  const first = { field_1: {} };
  const header = thriftBytes({ field_1: size, field_2: first, field_3: first, field_4: first });
  return Buffer.concat([header, bits]);
}
