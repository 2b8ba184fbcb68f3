import { type Allocator, HEAP } from '../../memory/allocator.ts';
import { BatchBuilder } from '../../vectors/batch-builder.ts';
import { copyRows, rowRange, selectRows } from '../../vectors/select.ts';
import type { Batch, SortKey } from '../../vectors/vector.ts';
import { compareRows, leadOf } from './compare-rows.ts';
import { freeKeys, keysOf, type NormalKey } from './normalize.ts';
import { type Ordered, OUTPUT_ROWS } from './sorter.ts';

/** A place in a run: `row` is the next to merge, and the rows from `copied` to it await copying. */
interface Cursor {
  readonly run: number;
  readonly batch: Batch;
  readonly keys: readonly NormalKey[];
  copied: number;
  row: number;
  lead: number;
}

/**
 * Merges sorted runs, holding one batch of each. Of equal rows, the earlier run's come first. The
 * caller brings the batches, so they may come from memory, a file or the network.
 */
export class Merge {
  private readonly heap: Cursor[] = [];
  private readonly order: Int32Array;
  private stretches: BatchBuilder | undefined;

  constructor(
    private readonly keys: readonly SortKey[],
    private readonly memory: Allocator,
  ) {
    this.order = memory.allocate(Int32Array, OUTPUT_ROWS);
  }

  get hasRows(): boolean {
    return this.heap.length > 0;
  }

  /** The first or next batch of a run. It has rows, and lasts until `next` calls it spent. */
  feed(run: number, batch: Batch): void {
    const keys = keysOf(batch, this.keys, this.memory);
    this.heap.push({ run, batch, keys, copied: 0, row: 0, lead: leadOf(keys[0], 0) });
  }

  /** Rows that are good until the next call, and any run that must be fed before it. */
  next(): Ordered & { readonly spent?: number } {
    const { heap, memory } = this;
    // A sorted array is a heap.
    heap.sort(compareCursors);
    const order = pickRuns(heap, this.order);
    const batch = this.gather(order);
    const [least] = heap;
    if (least.row < least.batch.rows) return { batch, order };
    heap.shift();
    freeKeys(least.keys, memory);
    return { batch, order, spent: least.run };
  }

  /** Lays the picked stretches of the runs end to end, and turns each pick into its row there. */
  private gather(picks: Int32Array): Batch {
    const { heap, memory } = this;
    this.stretches ??= new BatchBuilder(heap[0].batch.columns, memory);
    const { stretches } = this;
    stretches.reset();
    const nextRow = new Int32Array(Math.max(...heap.map(({ run }) => run)) + 1);
    for (const cursor of heap) {
      if (cursor.copied === cursor.row) continue;
      nextRow[cursor.run] = stretches.rows;
      const rows = rowRange(cursor.copied, cursor.row, memory);
      stretches.append(selectRows(cursor.batch, rows));
      memory.free(rows);
      cursor.copied = cursor.row;
    }
    for (let at = 0; at < picks.length; at++) picks[at] = nextRow[picks[at]]++;
    return stretches.view();
  }
}

/** The leader's merge of the nodes' runs. */
export function mergeRuns(
  runs: readonly AsyncIterable<Batch>[],
  keys: readonly SortKey[],
): AsyncIterable<Batch> {
  return runs.length === 1 ? runs[0] : mergeStreams(runs, keys);
}

async function* mergeStreams(
  runs: readonly AsyncIterable<Batch>[],
  keys: readonly SortKey[],
): AsyncIterable<Batch> {
  const sources = runs.map((run) => run[Symbol.asyncIterator]());
  const merge = new Merge(keys, HEAP);
  const advance = async (run: number) => {
    for (let next = await sources[run].next(); !next.done; next = await sources[run].next()) {
      if (next.value.rows > 0) return merge.feed(run, next.value);
    }
  };
  try {
    await Promise.all(runs.map((_, run) => advance(run)));
    while (merge.hasRows) {
      const { batch, order, spent } = merge.next();
      yield copyRows(batch, order, HEAP);
      if (spent !== undefined) await advance(spent);
    }
  } finally {
    // Not awaited: after one run has failed, another may still be waiting for its next batch.
    for (const source of sources) source.return?.().catch(() => {});
  }
}

function compareCursors(a: Cursor, b: Cursor): number {
  if (a.lead !== b.lead) return a.lead < b.lead ? -1 : 1;
  return compareRows(a.keys, a.row, b.keys, b.row) || a.run - b.run;
}

/** The run of each next row, until `picks` is full or the cursor on top is at its batch's end. */
function pickRuns(heap: Cursor[], picks: Int32Array): Int32Array {
  for (let count = 0; count < picks.length; siftDown(heap)) {
    const least = heap[0];
    picks[count++] = least.run;
    if (++least.row === least.batch.rows) return picks.subarray(0, count);
    least.lead = leadOf(least.keys[0], least.row);
  }
  return picks;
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
