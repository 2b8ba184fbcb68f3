import type { Allocator } from '../../shared/memory/allocator.ts';
import { copyInSteps } from '../../shared/runtime/steps.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { WindowSpec } from '../../shared/task/window-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import { batchBytes, splitBySize } from '../../shared/vectors/size.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import { BATCH_ROWS } from '../../shared/vectors/vector.ts';
import { Headroom, pageBytes, type Workspace } from '../sort/workspace.ts';
import { bytesIn, rowsIn, type SavedShare, walk } from '../spill/saved-rows.ts';
import { evaluate, workingBytes } from './evaluate.ts';
import { windowOrder } from './partitions.ts';
import { type Batches, streamWindow } from './stream-window.ts';

/**
 * Passes rows that hold whole partitions through the windows, each of which has its own counters.
 * The caller frees what is left in the workspace's memory.
 */
export function runWindows(
  share: SavedShare,
  windows: readonly WindowSpec[],
  space: Omit<Workspace, 'counters'>,
  counters: readonly Counters[],
): Batches {
  const size = { rows: rowsIn(share), bytes: bytesIn(share) };
  if (new Headroom(space).allows(size.bytes, workingBytes(size, windows))) {
    return inMemory(share, windows, space.memory, counters);
  }
  const streamed = windows.reduce(
    (input, window, at) =>
      counted(streamWindow(input, window, { ...space, counters: counters[at] }), counters[at]),
    inPages(share, space),
  );
  return inWholeBatches(streamed, space.memory);
}

function* inMemory(
  share: SavedShare,
  windows: readonly WindowSpec[],
  memory: Allocator,
  counters: readonly Counters[],
): Batches {
  let held: BatchBuilder | undefined;
  for (const { batch, start, end } of walk(share, memory)) {
    const rows = rowRange(start, end, memory);
    held ??= new BatchBuilder(batch.columns, memory);
    if (held.rows === 0) held.expect(rowsIn(share));
    held.append(selectRows(batch, rows));
    memory.free(rows);
    yield;
  }
  if (!held) return;
  let batch = held.view();
  for (const [at, window] of windows.entries()) {
    if (!window.isSorted) {
      addCounters(counters[at], { SortDataSize: batchBytes(batch), InitialRunsCreated: 1 });
      const { order, rows } = yield* windowOrder(batch, window, memory);
      batch = yield* copyInSteps(batch, order.subarray(0, rows), memory);
      memory.free(order);
      held.free();
      yield;
    }
    batch = yield* evaluate(batch, window, memory, counters[at]);
    addCounters(counters[at], { RowsProduced: batch.rows });
  }
  yield batch;
}

function* inPages(share: SavedShare, space: Omit<Workspace, 'counters'>): Batches {
  for (const { batch, start, end } of walk(share, space.memory)) {
    for (const part of splitBySize(batch, start, end, pageBytes(space))) {
      yield sliceBatch(batch, ...part);
    }
  }
}

/**
 * The order in which a join gives its rows depends on where their batches end, and a rerun must
 * repeat it. So they end where they would in memory, whatever the budget has made of the pages.
 */
function* inWholeBatches(batches: Batches, memory: Allocator): Batches {
  let rest: BatchBuilder | undefined;
  for (const batch of batches) {
    yield;
    if (!batch) continue;
    rest ??= new BatchBuilder(batch.columns, memory);
    const start = Math.min((BATCH_ROWS - rest.rows) % BATCH_ROWS, batch.rows);
    const end = batch.rows - ((batch.rows - start) % BATCH_ROWS);
    if (start > 0) rest.append(selectRows(batch, rowRange(0, start)));
    if (rest.rows === BATCH_ROWS) {
      yield rest.view();
      rest.reset();
    }
    if (start < end) yield sliceBatch(batch, start, end);
    if (end < batch.rows) rest.append(selectRows(batch, rowRange(end, batch.rows)));
  }
  if (rest?.rows) yield rest.view();
}

function* counted(batches: Batches, counters: Counters): Batches {
  for (const batch of batches) {
    if (batch) addCounters(counters, { RowsProduced: batch.rows });
    yield batch;
  }
}
