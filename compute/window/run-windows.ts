import type { Allocator } from '../../shared/memory/allocator.ts';
import type { CallSpec, WindowSpec } from '../../shared/task/window-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import type { Piece } from '../../shared/vectors/row-set.ts';
import { copyRows, rowRange, selectRows } from '../../shared/vectors/select.ts';
import type { Batch, Vector } from '../../shared/vectors/vector.ts';
import { aggregated } from './aggregates.ts';
import { framesOf } from './frames.ts';
import { Partitions, windowOrder } from './partitions.ts';
import { shifted, valuesAt } from './picks.ts';
import { cumulativeShares, denseRanks, percentRanks, ranks, rowNumbers, tiles } from './ranks.ts';

/**
 * Passes rows that hold whole partitions through the windows, and gives the output of each. All
 * that it makes stays in `memory`. It pauses after each sort and each call.
 */
export function* runWindows(
  pieces: readonly Piece[],
  windows: readonly WindowSpec[],
  memory: Allocator,
): Generator<undefined, Batch[]> {
  const held = new BatchBuilder(pieces[0].batch.columns, memory);
  for (const { batch, start, end } of pieces) {
    const rows = rowRange(start, end, memory);
    held.append(selectRows(batch, rows));
    memory.free(rows);
    yield;
  }
  let batch = held.view();
  const outputs: Batch[] = [];
  for (const window of windows) {
    if (!window.isSorted) {
      const { order, rows } = windowOrder(batch, window, memory);
      batch = copyRows(batch, order.subarray(0, rows), memory);
      memory.free(order);
      held.free();
      yield;
    }
    const partitions = new Partitions(batch, window, memory);
    const columns = [...batch.columns];
    for (const call of window.calls) {
      columns.push(evaluate(call, partitions));
      yield;
    }
    batch = { rows: batch.rows, columns };
    outputs.push(batch);
  }
  return outputs;
}

function evaluate(call: CallSpec, partitions: Partitions): Vector {
  const { columns } = partitions.batch;
  switch (call.name) {
    case 'row_number':
      return rowNumbers(partitions);
    case 'rank':
      return ranks(partitions);
    case 'dense_rank':
      return denseRanks(partitions);
    case 'percent_rank':
      return percentRanks(partitions);
    case 'cume_dist':
      return cumulativeShares(partitions);
    case 'ntile':
      return tiles(columns[call.buckets], partitions);
    case 'lag':
    case 'lead':
      return shifted(call, partitions);
    case 'nth_value':
    case 'last_value': {
      const places = call.place === undefined ? undefined : columns[call.place];
      const place = { places, fromEnd: call.name === 'last_value', ignoreNulls: call.ignoreNulls };
      return valuesAt(columns[call.value], place, framesOf(call.frame, partitions), partitions);
    }
    default:
      return aggregated(call, framesOf(call.frame, partitions), partitions);
  }
}
