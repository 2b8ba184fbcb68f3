import { HEAP } from '../memory/allocator.ts';
import { isWide, type ValueClass } from '../types/value-class.ts';
import { allocateValues } from './allocate.ts';
import { type FixedVector, LAYOUTS, type Vector } from './vector.ts';

const LIMB = 0x1_0000_0000;

function limbAt({ class: valueClass, values }: FixedVector, row: number, limb: number): number {
  if (!isWide(valueClass)) return Math.floor(values[row] / LIMB ** limb) | 0;
  const { stride } = LAYOUTS[valueClass];
  return limb < stride ? values[row * stride + limb] : values[row * stride + stride - 1] >> 31;
}

function numberAt(vector: FixedVector, row: number): number {
  return limbAt(vector, row, 1) * LIMB + (limbAt(vector, row, 0) >>> 0);
}

/** Whether every whole number of a vector is exact in a double. */
export function fitsDouble(vector: Vector, rows: number): boolean {
  if (vector.class === 'text' || !isWide(vector.class)) return true;
  for (let row = 0; row < rows; row++) {
    if (vector.validity?.[row] === 0) continue;
    const sign = limbAt(vector, row, 1) >> 31;
    if (limbAt(vector, row, 2) !== sign || limbAt(vector, row, 3) !== sign) return false;
    if (!Number.isSafeInteger(numberAt(vector, row))) return false;
  }
  return true;
}

/** The same values in another class, which must hold them. */
export function convertVector(
  vector: Vector,
  rows: number,
  target: ValueClass,
  memory = HEAP,
): Vector {
  if (vector.class === target || vector.class === 'text' || target === 'text') return vector;
  const converted = {
    class: target,
    validity: vector.validity,
    values: allocateValues(target, rows, memory),
  };
  convertRows(vector, converted, 0, rows);
  return converted;
}

export function convertRows(
  source: FixedVector,
  target: FixedVector,
  from: number,
  to: number,
): void {
  const { values } = target;
  const { stride } = LAYOUTS[target.class];
  if (isWide(target.class)) {
    for (let at = from * stride; at < to * stride; at++) {
      values[at] = limbAt(source, Math.floor(at / stride), at % stride);
    }
  } else if (isWide(source.class)) {
    for (let row = from; row < to; row++) values[row] = numberAt(source, row);
  } else {
    values.set(source.values.subarray(from, to), from);
  }
}
