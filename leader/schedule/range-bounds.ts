import { HEAP } from '../../shared/memory/allocator.ts';
import { sortedOrder } from '../../shared/runtime/sort/sorter.ts';
import { BUCKETS } from '../../shared/task/routing.ts';
import type { BufferReport } from '../../shared/task/stream-report.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { decodeBatch, encodeBatch } from '../../shared/vectors/ipc.ts';
import { copyRows, rowRange, selectRows } from '../../shared/vectors/select.ts';
import type { OrderKey } from '../plan/plan.ts';

/** A range is one slice's sort and one file: no smaller than a row group, and quick to sort. */
const MIN_RANGE_ROWS = 122_880;
const MAX_RANGE_ROWS = 1 << 20;

/** The encoded keys that cut the sampled rows into even ranges. Undefined if one range will do. */
export function rangeBounds(
  reports: readonly BufferReport[],
  order: readonly OrderKey[],
  slices: number,
): { readonly bounds: Uint8Array; readonly count: number } | undefined {
  const total = reports.reduce((sum, report) => sum + report.rows, 0);
  const perSlice = Math.ceil(total / (slices * MAX_RANGE_ROWS));
  const count = Math.min(perSlice * slices, Math.floor(total / MIN_RANGE_ROWS), BUCKETS);
  const samples = reports.flatMap(({ sample, rows }) =>
    sample ? { batch: decodeBatch(sample, HEAP), rows } : [],
  );
  if (count <= 1 || samples.length === 0) return undefined;

  const all = new BatchBuilder(samples[0].batch.columns, HEAP);
  for (const { batch } of samples) all.append(selectRows(batch, rowRange(0, batch.rows)));
  const weights = samples.flatMap(({ batch, rows }) =>
    new Array<number>(batch.rows).fill(rows / batch.rows),
  );
  const keys = order.map((key, column) => ({ ...key, column }));
  const cuts: number[] = [];
  let passed = 0;
  for (const row of sortedOrder(all.view(), keys, HEAP)) {
    passed += weights[row];
    if (cuts.length < count - 1 && passed >= (total * (cuts.length + 1)) / count) cuts.push(row);
  }
  const bounds = encodeBatch(copyRows(all.view(), Int32Array.from(cuts), HEAP));
  return { bounds, count: cuts.length + 1 };
}
