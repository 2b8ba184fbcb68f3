import { HEAP } from '../../memory/allocator.ts';
import { BatchBuilder } from '../../vectors/batch-builder.ts';
import { copyRows, rowRange, selectRows } from '../../vectors/select.ts';
import type { Batch, SortKey } from '../../vectors/vector.ts';
import { compareRows } from './compare-rows.ts';
import { type NormalKey, normalizeKeys } from './normalize.ts';

/** A place in a run: `row` is the next to merge, and the rows from `copied` to it await copying. */
interface Cursor {
  readonly run: number;
  readonly batch: Batch;
  readonly keys: readonly NormalKey[];
  copied: number;
  row: number;
}

/** Merges sorted runs, holding one batch of each. Of equal rows, the earlier run's come first. */
export function mergeRuns(
  runs: readonly AsyncIterable<Batch>[],
  keys: readonly SortKey[],
): AsyncIterable<Batch> {
  return runs.length === 1 ? runs[0] : merge(runs, keys);
}

async function* merge(
  runs: readonly AsyncIterable<Batch>[],
  keys: readonly SortKey[],
): AsyncIterable<Batch> {
  const sources = runs.map((run) => run[Symbol.asyncIterator]());
  const advance = async (run: number): Promise<Cursor[]> => {
    for (let next = await sources[run].next(); !next.done; next = await sources[run].next()) {
      const batch = next.value;
      if (batch.rows === 0) continue;
      const normal = normalizeKeys(selectRows(batch, rowRange(0, batch.rows)), keys, HEAP);
      return [{ run, batch, keys: normal, copied: 0, row: 0 }];
    }
    return [];
  };
  try {
    let cursors = (await Promise.all(runs.map((_, run) => advance(run)))).flat();
    while (cursors.length > 0) {
      // A sorted array is a heap.
      cursors.sort(compareCursors);
      yield copyPicks(cursors, pickRows(cursors));
      const [spent, ...others] = cursors;
      cursors = [...others, ...(await advance(spent.run))];
    }
  } finally {
    // Not awaited: after one run has failed, another may still be waiting for its next batch.
    for (const source of sources) source.return?.().catch(() => {});
  }
}

function compareCursors(a: Cursor, b: Cursor): number {
  return compareRows(a.keys, a.row, b.keys, b.row) || a.run - b.run;
}

/** The run of each next row, until the cursor on top of the heap is at the end of its batch. */
function pickRows(heap: Cursor[]): Int32Array {
  const picks = new Int32Array(heap.reduce((sum, { batch, row }) => sum + batch.rows - row, 0));
  for (let count = 0; ; siftDown(heap)) {
    const least = heap[0];
    picks[count++] = least.run;
    if (++least.row === least.batch.rows) return picks.subarray(0, count);
  }
}

function siftDown(heap: Cursor[]): void {
  const cursor = heap[0];
  let at = 0;
  for (let child = 1; child < heap.length; child = at * 2 + 1) {
    if (child + 1 < heap.length && compareCursors(heap[child + 1], heap[child]) < 0) child++;
    if (compareCursors(cursor, heap[child]) < 0) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = cursor;
}

/** Lays the picked stretches of the runs end to end, then interleaves them. */
function copyPicks(cursors: readonly Cursor[], picks: Int32Array): Batch {
  const stretches = new BatchBuilder(cursors[0].batch.columns, HEAP);
  const nextRow = new Int32Array(Math.max(...cursors.map(({ run }) => run)) + 1);
  for (const cursor of cursors) {
    nextRow[cursor.run] = stretches.rows;
    stretches.append(selectRows(cursor.batch, rowRange(cursor.copied, cursor.row)));
    cursor.copied = cursor.row;
  }
  const order = new Int32Array(picks.length);
  for (let at = 0; at < picks.length; at++) order[at] = nextRow[picks[at]]++;
  return copyRows(stretches.view(), order, HEAP);
}
