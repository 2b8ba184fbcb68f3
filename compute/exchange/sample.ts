import { HEAP } from '../../shared/memory/allocator.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import type { Chunk } from '../../shared/vectors/chunk.ts';
import { encodeBatch } from '../../shared/vectors/ipc.ts';
import { selectRows } from '../../shared/vectors/select.ts';

const SAMPLE_ROWS = 2048;

/** Some columns of evenly spaced rows, encoded. */
export function sampleOf(chunks: readonly Chunk[], columns: readonly number[]) {
  const batches = chunks.map(({ batch }) => ({
    rows: batch.rows,
    columns: columns.map((column) => batch.columns[column]),
  }));
  const total = batches.reduce((sum, batch) => sum + batch.rows, 0);
  if (total === 0) return undefined;
  // An odd step does not fall in with a key that cycles through 2, 10 or 1,000 values.
  const step = Math.ceil(total / SAMPLE_ROWS) | 1;
  const sample = new BatchBuilder(batches[0].columns, HEAP);
  let next = 0;
  for (const batch of batches) {
    const rows: number[] = [];
    for (; next < batch.rows; next += step) rows.push(next);
    next -= batch.rows;
    sample.append(selectRows(batch, Int32Array.from(rows)));
  }
  return encodeBatch(sample.view());
}
