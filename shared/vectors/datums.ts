import { assert } from '../errors/assert.ts';
import { HEAP } from '../memory/allocator.ts';
import { bytesOf } from '../memory/copy-bytes.ts';
import { type Datum, isInterval } from '../types/datum.ts';
import { isBinary, type SqlType, VARCHAR } from '../types/sql-type.ts';
import { isWide, type ValueClass } from '../types/value-class.ts';
import { allocateValues } from './allocate.ts';
import { type FixedVector, LAYOUTS, type Validity, type Vector } from './vector.ts';

/** One value of a vector. `type` tells bytes from text. It allocates: not for hot paths. */
export function readDatum(vector: Vector, row: number, type: SqlType = VARCHAR): Datum {
  if (vector.validity?.[row] === 0) return null;
  if (vector.class === 'text') {
    const entry = vector.codes ? vector.codes[row] : row;
    const bytes = vector.bytes.subarray(vector.offsets[entry], vector.offsets[entry + 1]);
    return isBinary(type) ? bytes.slice() : bytesOf(bytes).toString();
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

export function writeFixed(vector: FixedVector, row: number, value: NonNullable<Datum>): void {
  const { stride } = LAYOUTS[vector.class];
  if (isInterval(value)) {
    vector.values.set([value.months, value.days, value.micros], row * stride);
  } else if (isWide(vector.class)) {
    assert(typeof value !== 'object', 'a fixed vector holds no bytes');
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
    const text = value ?? '';
    assert(typeof text === 'string' || text instanceof Uint8Array, 'a text vector holds bytes');
    return text;
  });
  const bytes = new Uint8Array(texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0));
  const offsets = new Int32Array(texts.length + 1);
  const writer = bytesOf(bytes);
  for (const [row, text] of texts.entries()) {
    if (typeof text !== 'string') bytes.set(text, offsets[row]);
    const length = typeof text === 'string' ? writer.write(text, offsets[row]) : text.length;
    offsets[row + 1] = offsets[row] + length;
  }
  return { class: 'text', validity, bytes, offsets, codes: null };
}
