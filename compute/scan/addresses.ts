// Arrays in the pool cross threads as numbers. That is cheaper than cloning them, which also gives
// the receiver another handle on the whole slab with each message.

import { assert } from '../../shared/errors/assert.ts';
import type { ArrayType } from '../../shared/memory/allocator.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import type { ValueClass } from '../../shared/types/value-class.ts';
import { LAYOUTS, type ValueArray, type Vector } from '../../shared/vectors/vector.ts';

export type ArrayAddress = readonly [slab: number, byteOffset: number, length: number];

export type VectorAddress = readonly [
  /** The values, or the bytes of a text. */
  data: ArrayAddress,
  validity: ArrayAddress | null,
  offsets?: ArrayAddress,
  codes?: ArrayAddress | null,
];

export function addressOf(array: ArrayBufferView & ArrayLike<number>, pool: Pool): ArrayAddress {
  const slab = pool.handle.slabs.findIndex(({ buffer }) => buffer === array.buffer);
  assert(slab >= 0, 'the array lies in the pool');
  return [slab, array.byteOffset, array.length];
}

export function arrayAt<T>(type: ArrayType<T>, address: ArrayAddress, pool: Pool): T {
  const [slab, byteOffset, length] = address;
  return new type(pool.handle.slabs[slab].buffer, byteOffset, length);
}

export function addressOfVector(vector: Vector, pool: Pool): VectorAddress {
  const validity = vector.validity && addressOf(vector.validity, pool);
  if (vector.class !== 'text') return [addressOf(vector.values, pool), validity];
  const codes = vector.codes && addressOf(vector.codes, pool);
  return [addressOf(vector.bytes, pool), validity, addressOf(vector.offsets, pool), codes];
}

export function vectorAt(valueClass: ValueClass, address: VectorAddress, pool: Pool): Vector {
  const [data, validityAddress, offsets, codes] = address;
  const validity = validityAddress && arrayAt(Uint8Array, validityAddress, pool);
  if (valueClass !== 'text') {
    const values = arrayAt<ValueArray>(LAYOUTS[valueClass].array, data, pool);
    return { class: valueClass, validity, values };
  }
  assert(offsets, 'text has offsets');
  return {
    class: valueClass,
    validity,
    bytes: arrayAt(Uint8Array, data, pool),
    offsets: arrayAt(Int32Array, offsets, pool),
    codes: codes ? arrayAt(Uint16Array, codes, pool) : null,
  };
}
