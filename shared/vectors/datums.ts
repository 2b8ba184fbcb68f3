import { assert } from '../errors/assert.ts';
import { HEAP } from '../memory/allocator.ts';
import { bytesOf } from '../memory/copy-bytes.ts';
import type { Datum } from '../types/datum.ts';
import { isWide, type ValueClass } from '../types/value-class.ts';
import { allocateValues } from './allocate.ts';
import { type FixedVector, LAYOUTS, type Validity, type Vector } from './vector.ts';

/** One value of a vector. It allocates, so it is not for hot paths. */
export function readDatum(vector: Vector, row: number): Datum {
  if (vector.validity?.[row] === 0) return null;
  if (vector.class === 'text') {
    const entry = vector.codes ? vector.codes[row] : row;
    return bytesOf(vector.bytes).toString('utf8', vector.offsets[entry], vector.offsets[entry + 1]);
  }
  const { values } = vector;
  const { stride } = LAYOUTS[vector.class];
  const at = row * stride;
  if (vector.class === 'float64') return values[at];
  if (vector.class === 'interval') {
    return { months: values[at] + 0, days: values[at + 1] + 0, micros: values[at + 2] + 0 };
  }
  let value = BigInt(values[at + stride - 1]);
  for (let limb = stride - 2; limb >= 0; limb--) {
    value = (value << 32n) | BigInt(values[at + limb] >>> 0);
  }
  return value;
}

/** A vector on the heap. Every value must fit the class. */
export function vectorOf(values: readonly Datum[], valueClass: ValueClass): Vector {
  const validity = values.includes(null) ? Uint8Array.from(values, (v) => +(v !== null)) : null;
  if (valueClass === 'text') return textVectorOf(values, validity);
  const vector = {
    class: valueClass,
    validity,
    values: allocateValues(valueClass, values.length, HEAP),
  };
  for (const [row, value] of values.entries()) {
    if (value !== null) writeFixed(vector, row, value);
  }
  return vector;
}

function writeFixed(vector: FixedVector, row: number, value: NonNullable<Datum>): void {
  const { stride } = LAYOUTS[vector.class];
  if (typeof value === 'object') {
    vector.values.set([value.months, value.days, value.micros], row * stride);
  } else if (isWide(vector.class)) {
    for (let limb = 0; limb < stride; limb++) {
      const bits = BigInt(value) >> BigInt(32 * limb);
      vector.values[row * stride + limb] = Number(BigInt.asIntN(32, bits));
    }
  } else {
    vector.values[row] = Number(value);
  }
}

function textVectorOf(values: readonly Datum[], validity: Validity): Vector {
  const texts = values.map((value) => {
    assert(value === null || typeof value === 'string', 'a text vector holds strings');
    return value ?? '';
  });
  const bytes = new Uint8Array(texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0));
  const offsets = new Int32Array(texts.length + 1);
  const writer = bytesOf(bytes);
  for (const [row, text] of texts.entries()) {
    offsets[row + 1] = offsets[row] + writer.write(text, offsets[row]);
  }
  return { class: 'text', validity, bytes, offsets, codes: null };
}
