import { assert } from '../../shared/errors/assert.ts';
import type { Series } from '../../shared/formats/series/scan-spec.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { isWide, type ValueClass } from '../../shared/types/value-class.ts';
import { allocateValues } from '../../shared/vectors/allocate.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import { LAYOUTS, type ValueArray, type Vector } from '../../shared/vectors/vector.ts';

/** `rows` times the same value: a partition column. */
export function constantVector(
  value: Datum,
  valueClass: ValueClass,
  rows: number,
  memory: Allocator,
): Vector {
  const one = vectorOf([value], valueClass);
  const validity = value === null ? memory.allocate(Uint8Array, rows).fill(0) : null;
  if (one.class === 'text') {
    return { ...one, validity, codes: memory.allocate(Uint16Array, rows).fill(0) };
  }
  const values = allocateValues(one.class, rows, memory);
  values.set(one.values);
  for (let done = one.values.length; done < values.length; done *= 2) {
    values.copyWithin(done, 0, done);
  }
  return { class: one.class, validity, values };
}

// The loops that count are kept apart on purpose: each sees one kind of array.

function countInt32(out: Int32Array, start: number, step: number): void {
  for (let row = 0, value = start; row < out.length; row++, value += step) out[row] = value;
}

function countInt53(out: Float64Array, start: number, step: number): void {
  for (let row = 0, value = start; row < out.length; row++, value += step) out[row] = value;
}

function countSmall(out: ValueArray, start: number, step: number): void {
  for (let row = 0, value = start; row < out.length; row++, value += step) out[row] = value;
}

function countWide(out: Int32Array, start: bigint, step: bigint, stride: number): void {
  const limbsOf = (value: bigint) =>
    Uint32Array.from({ length: stride }, (_, limb) =>
      Number(BigInt.asUintN(32, value >> BigInt(32 * limb))),
    );
  const increment = limbsOf(step);
  out.set(limbsOf(start));
  for (let at = stride; at < out.length; at += stride) {
    for (let limb = 0, carry = 0; limb < stride; limb++) {
      const sum = (out[at - stride + limb] >>> 0) + increment[limb] + carry;
      out[at + limb] = sum;
      carry = sum > 0xffff_ffff ? 1 : 0;
    }
  }
}

export function seriesVector(series: Series, valueClass: ValueClass, memory: Allocator): Vector {
  assert(valueClass !== 'text', 'a series is of an exact type');
  const { start, step, rows } = series;
  const values = allocateValues(valueClass, rows, memory);
  if (values instanceof Int32Array) {
    if (isWide(valueClass)) countWide(values, start, step, LAYOUTS[valueClass].stride);
    else countInt32(values, Number(start), Number(step));
  } else if (values instanceof Float64Array) {
    countInt53(values, Number(start), Number(step));
    // Between just two values, the step may be too large for a double.
    values[rows - 1] = Number(start + step * BigInt(rows - 1));
  } else {
    countSmall(values, Number(start), Number(step));
  }
  return { class: valueClass, validity: null, values };
}
