import type { Allocator } from '../../shared/memory/allocator.ts';
import type { Pausing } from '../../shared/runtime/steps.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { CallSpec, WindowSpec } from '../../shared/task/window-spec.ts';
import type { Batch, Vector } from '../../shared/vectors/vector.ts';
import { aggregated } from './aggregates.ts';
import { clamp, framesOf } from './frames.ts';
import { Partitions, windowKeys } from './partitions.ts';
import { shifted, valuesAt } from './picks.ts';
import { cumulativeShares, denseRanks, percentRanks, ranks, rowNumbers, tiles } from './ranks.ts';

/** Estimates, for each row: a sort's keys and arrays, with the partitions; and a call's arrays. */
const WINDOW_ROW_BYTES = 32;
const KEY_ROW_BYTES = 12;
const CALL_ROW_BYTES = 48;
const RANKED_ROW_BYTES = 128;
const LIST_ITEM_BYTES = 16;

/** About how much memory it takes to sort and evaluate rows all at once. */
export function workingBytes(
  { rows, bytes }: { readonly rows: number; readonly bytes: number },
  windows: readonly WindowSpec[],
): number {
  // The rows are collected in arrays that double, and each window may copy them.
  return windows.reduce((sum, window) => {
    const keys = windowKeys(window).length * KEY_ROW_BYTES;
    const calls = window.calls.reduce((all, call) => all + callBytes(call, rows), 0);
    return sum + bytes + rows * (WINDOW_ROW_BYTES + keys) + calls;
  }, 2 * bytes);
}

/** A sliding `collect` gives each row a copy of its frame. */
function callBytes(call: CallSpec, rows: number): number {
  if ('descending' in call) return rows * RANKED_ROW_BYTES;
  if (call.name !== 'collect') return rows * CALL_ROW_BYTES;
  const { start, end } = call.frame;
  const items = start.by === 'rows' && end.by === 'rows' ? end.offset - start.offset + 1 : 1;
  return rows * (CALL_ROW_BYTES + clamp(items, 0, rows) * LIST_ITEM_BYTES);
}

/** Adds a column for each call to whole partitions in the window's order. */
export function* evaluate(
  batch: Batch,
  window: WindowSpec,
  memory: Allocator,
  counters: Counters,
): Pausing<Batch> {
  const partitions = yield* Partitions.of(batch, window, memory);
  addCounters(counters, { WindowPartitions: partitions.count });
  const columns = [...batch.columns];
  for (const call of window.calls) {
    columns.push(yield* columnOf(call, partitions));
    yield;
  }
  return { rows: batch.rows, columns };
}

function* columnOf(call: CallSpec, partitions: Partitions): Pausing<Vector> {
  const { columns } = partitions.batch;
  switch (call.name) {
    case 'row_number':
      return yield* rowNumbers(partitions);
    case 'rank':
      return yield* ranks(partitions);
    case 'dense_rank':
      return yield* denseRanks(partitions);
    case 'percent_rank':
      return yield* percentRanks(partitions);
    case 'cume_dist':
      return yield* cumulativeShares(partitions);
    case 'ntile':
      return yield* tiles(columns[call.buckets], partitions);
    case 'lag':
    case 'lead':
      return yield* shifted(call, partitions);
    case 'nth_value':
    case 'last_value': {
      const places = call.place === undefined ? undefined : columns[call.place];
      const place = { places, fromEnd: call.name === 'last_value', ignoreNulls: call.ignoreNulls };
      return yield* valuesAt(
        columns[call.value],
        place,
        yield* framesOf(call.frame, partitions),
        partitions,
      );
    }
    default:
      return yield* aggregated(call, yield* framesOf(call.frame, partitions), partitions);
  }
}
