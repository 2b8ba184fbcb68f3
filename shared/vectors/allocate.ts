import type { Allocator } from '../memory/allocator.ts';
import { type FixedClass, LAYOUTS, type ValueArray } from './vector.ts';

export function allocateValues(name: FixedClass, rows: number, memory: Allocator): ValueArray {
  const { array, stride } = LAYOUTS[name];
  return memory.allocate<ValueArray>(array, rows * stride);
}
