// Arrays in the pool cross threads as numbers. That is cheaper than cloning them, which also gives
// the receiver another handle on the whole slab with each message.

import { assert } from '../../shared/errors/assert.ts';
import type { ArrayType } from '../../shared/memory/allocator.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import type { ValueClass } from '../../shared/types/value-class.ts';
import { LAYOUTS, type ValueArray, type Vector } from '../../shared/vectors/vector.ts';

export type ArrayAddress = readonly [slab: number, byteOffset: number, length: number];

/**
 * The addresses of its values or bytes, its validity, and a text's offsets and codes. They lie end to
 * end, since cloning costs by the object and a scan of small files sends thousands.
 */
export type VectorAddress = readonly number[];

const NOWHERE: ArrayAddress = [-1, 0, 0];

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
  const arrays =
    vector.class === 'text'
      ? [vector.bytes, vector.validity, vector.offsets, vector.codes]
      : [vector.values, vector.validity];
  return arrays.flatMap((array) => (array ? addressOf(array, pool) : NOWHERE));
}

/** The rows of a vector that has no dictionary. */
export function plainRowsAt(valueClass: ValueClass, address: VectorAddress): number {
  const lengthOf = (place: number) => address[(place + 1) * NOWHERE.length - 1];
  return valueClass === 'text' ? lengthOf(2) - 1 : lengthOf(0) / LAYOUTS[valueClass].stride;
}

export function vectorAt(valueClass: ValueClass, address: VectorAddress, pool: Pool): Vector {
  function part<T>(type: ArrayType<T>, place: number): T | null {
    const at = place * NOWHERE.length;
    return address[at] < 0
      ? null
      : arrayAt(type, [address[at], address[at + 1], address[at + 2]], pool);
  }
  const validity = part(Uint8Array, 1);
  if (valueClass !== 'text') {
    const values = part<ValueArray>(LAYOUTS[valueClass].array, 0);
    assert(values, 'a vector has values');
    return { class: valueClass, validity, values };
  }
  const [bytes, offsets] = [part(Uint8Array, 0), part(Int32Array, 2)];
  assert(bytes && offsets, 'text has bytes and offsets');
  return { class: 'text', validity, bytes, offsets, codes: part(Uint16Array, 3) };
}
