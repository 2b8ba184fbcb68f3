import { type Allocator, HEAP } from '../memory/allocator.ts';
import { BatchBuilder } from './batch-builder.ts';
import type { Batch, Selection } from './vector.ts';

/** The row numbers from `start` to `end`. */
export function rowRange(start: number, end: number, memory = HEAP): Int32Array {
  const indexes = memory.allocate(Int32Array, end - start);
  for (let k = 0; k < indexes.length; k++) indexes[k] = start + k;
  return indexes;
}

export function selectRows(batch: Batch, indexes: Int32Array): Selection {
  return { rows: indexes.length, columns: batch.columns.map((vector) => ({ vector, indexes })) };
}

/** A copy of the given rows, in that order, in arrays of just their size. */
export function copyRows(batch: Batch, indexes: Int32Array, memory: Allocator): Batch {
  const builder = new BatchBuilder(batch.columns, memory);
  builder.append(selectRows(batch, indexes));
  return builder.take();
}
