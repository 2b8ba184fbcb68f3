import type { Allocator } from '../../../shared/memory/allocator.ts';
import { keysOf, type NormalKey } from '../../../shared/runtime/sort/normalize.ts';
import { BatchBuilder } from '../../../shared/vectors/batch-builder.ts';
import { copyRows, rowRange, selectRows } from '../../../shared/vectors/select.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import { earliestBy, extremeFirst } from '../aggregates.ts';
import { SegmentTree } from '../fold.ts';
import { NO_ROW } from '../picks.ts';
import { foldInParts, type PagedFold, type RangeFold } from './fold.ts';
import type { Frames } from './frames.ts';
import type { Evaluator, PagedPartition, Pass } from './partition.ts';
import { fetch, nulls } from './picks.ts';

/** `min` and `max`. Each part of a frame gives the place of its extreme, and the best of them wins. */
export function* extremes(
  value: number,
  descending: boolean,
  framesOf: Evaluator<Frames>,
  partition: PagedPartition,
): Pass<Evaluator> {
  const { starts, tape } = partition;
  const column = partition.column(value);
  const shapes = [tape[0].columns[value]];
  const ofPages = new BatchBuilder(shapes, partition.memory);
  const places = yield* partition.eachPage((page, memory) => {
    const [vector, rows] = [column(page, memory), partition.rowsOf(page)];
    const { combine } = earliestBy(extremeKeys(vector, rows, descending, memory));
    let best = 0;
    for (let row = 1; row < rows; row++) best = combine(best, row);
    ofPages.append(selectRows({ rows, columns: [vector] }, Int32Array.of(best)));
    return starts[page] + best;
  });
  const pageKeys = extremeKeys(
    ofPages.view().columns[0],
    tape.length,
    descending,
    partition.memory,
  );
  const fold: PagedFold = {
    identity: NO_ROW,
    overPages: earliest(pageKeys, tape.length, (page) => places[page], partition.memory),
    ofPage(page, memory) {
      const rows = partition.rowsOf(page);
      const keys = extremeKeys(column(page, memory), rows, descending, memory);
      return earliest(keys, rows, (row) => starts[page] + row, memory);
    },
  };

  return (block) => {
    const { rows, memory } = block;
    const picked = rowRange(0, rows, memory);
    const candidates = new BatchBuilder(shapes, memory);
    for (const part of foldInParts(fold, framesOf(block), partition, block)) {
      const vector = fetch(partition, column, part, nulls(block, value), block);
      candidates.append(selectRows({ rows, columns: [vector] }, picked));
    }
    const all = candidates.view();
    const { combine } = earliestBy(extremeKeys(all.columns[0], all.rows, descending, memory));
    for (let row = 0; row < rows; row++)
      picked[row] = combine(combine(row, rows + row), 2 * rows + row);
    return copyRows(all, picked, memory).columns[0];
  };
}

/** Gives the place of the first of a run of keys in their order. */
function earliest(
  keys: readonly NormalKey[],
  count: number,
  placeOf: (index: number) => number,
  memory: Allocator,
): RangeFold {
  const leaves = memory.allocate(Float64Array, count);
  for (let index = 0; index < count; index++) leaves[index] = index;
  const tree = SegmentTree.of(leaves, earliestBy(keys), memory);
  return { fold: (start, end) => (start < end ? placeOf(tree.fold(start, end)) : NO_ROW) };
}

function extremeKeys(value: Vector, rows: number, descending: boolean, memory: Allocator) {
  return keysOf({ rows, columns: [value] }, extremeFirst(descending), memory);
}
