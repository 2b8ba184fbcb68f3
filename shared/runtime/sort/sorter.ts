import { type Allocator, HEAP } from '../../memory/allocator.ts';
import type { Shape } from '../../types/value-class.ts';
import { BatchBuilder } from '../../vectors/batch-builder.ts';
import { GATHER_VALUES } from '../../vectors/gather.ts';
import { copyRows } from '../../vectors/select.ts';
import { MAX_SPANS } from '../../vectors/spans.ts';
import type { Batch, Selection, SortKey } from '../../vectors/vector.ts';
import { appendInSteps, atOnce, type Pausing, rowNumbersInSteps, STEP_ROWS } from '../steps.ts';
import { findContenders } from './contenders.ts';
import { freeKeys, keysInSteps } from './normalize.ts';
import { radixSortSteps } from './radix-sort.ts';

export const OUTPUT_ROWS = 16_384;
/** A Top-N lets at least this many rows gather beyond its limit before it sorts them away. */
const MIN_SURPLUS_ROWS = 1024;

/** Some rows of a batch, in the order of their numbers here. */
export interface Ordered {
  readonly batch: Batch;
  readonly order: Int32Array;
}

/** The batch's row numbers in the keys' order, equal rows in their own. The caller frees them. */
export function sortedOrder(batch: Batch, keys: readonly SortKey[], memory: Allocator): Int32Array {
  return atOnce(orderInSteps(batch, keys, memory));
}

function* orderInSteps(
  batch: Batch,
  keys: readonly SortKey[],
  memory: Allocator,
): Pausing<Int32Array> {
  const order = yield* rowNumbersInSteps(batch.rows, memory);
  const normal = yield* keysInSteps(batch, keys, memory);
  yield* radixSortSteps(normal, order, memory);
  freeKeys(normal, memory);
  return order;
}

/** A stable sort. With a limit it is a Top-N, which holds about twice that many rows at most. */
export class Sorter {
  private held: BatchBuilder;
  /** The last row within the limit so far. A row must sort before it to matter. */
  private last: Batch | undefined;

  constructor(
    private readonly shapes: readonly Pick<Shape, 'class'>[],
    private readonly keys: readonly SortKey[],
    private readonly limit: number | undefined,
    private readonly memory: Allocator,
  ) {
    this.held = new BatchBuilder(shapes, memory);
  }

  /** The size of the rows that are held now. */
  get bytes(): number {
    return this.held.bytes;
  }

  get rows(): number {
    return this.held.rows;
  }

  append(selection: Selection): void {
    const { limit, last } = this;
    if (limit === 0) return;
    const wanted = last ? this.rowsBefore(last, selection) : selection;
    if (wanted.rows > 0) this.held.append(wanted);
    if (limit !== undefined && limit <= STEP_ROWS && this.hasSurplus(limit)) {
      atOnce(this.dropSurplus(limit));
    }
  }

  /** After `append`, which leaves the surplus of a large Top-N, since dropping that needs pauses. */
  *trim(): Pausing {
    if (this.limit && this.hasSurplus(this.limit)) yield* this.dropSurplus(this.limit);
  }

  /** A row that at least `limit` rows, itself included, do not sort after; undefined until then. */
  lastWithinLimit(): Batch | undefined {
    const { limit, last, held } = this;
    // Sorting a large Top-N again for a few new rows would cost more than its tighter bound saves.
    if (limit && limit <= STEP_ROWS && held.rows >= (last ? limit + Math.ceil(limit / 8) : limit))
      atOnce(this.dropSurplus(limit));
    return this.last;
  }

  /** The rows in order. The batches come from the sorter's memory, and are the caller's to keep. */
  *finish(): Iterable<Batch> {
    for (const batch of this.finishInSteps()) if (batch) yield batch;
  }

  /** `finish`, with pauses. */
  *finishInSteps(): Iterable<Batch | undefined> {
    const batch = this.held.view();
    const order = yield* orderInSteps(batch, this.keys, this.memory);
    const rows = Math.min(batch.rows, this.limit ?? Infinity);
    for (let start = 0; start < rows; start += OUTPUT_ROWS) {
      const end = Math.min(start + OUTPUT_ROWS, rows);
      yield copyRows(batch, order.subarray(start, end), this.memory);
    }
    this.memory.free(order);
    this.held.free();
  }

  /** Sorts, with pauses, and lends `use` the rows within the limit. Then it starts again. */
  *drain<Item>(use: (rows: Ordered) => Iterable<Item>): Generator<Item | undefined, void> {
    const { memory } = this;
    const batch = this.held.view();
    const order = yield* orderInSteps(batch, this.keys, memory);
    if (this.limit && batch.rows >= this.limit) this.tighten(batch, order[this.limit - 1]);
    yield* use({ batch, order: order.subarray(0, this.limit) });
    memory.free(order);
    this.held.free();
  }

  /** Drops the rows, and whatever a failed `append` has left of others. */
  clear(): void {
    this.held.free();
  }

  private tighten(batch: Batch, row: number): void {
    this.last = copyRows(batch, Int32Array.of(row), HEAP);
  }

  private hasSurplus(limit: number): boolean {
    return this.held.rows >= limit + Math.max(limit, MIN_SURPLUS_ROWS);
  }

  private *dropSurplus(limit: number): Pausing {
    const batch = this.held.view();
    const order = yield* orderInSteps(batch, this.keys, this.memory);
    this.tighten(batch, order[limit - 1]);
    const kept = new BatchBuilder(this.shapes, this.memory);
    kept.expect(limit);
    yield* appendInSteps(kept, batch, order.subarray(0, limit));
    this.memory.free(order);
    this.held.free();
    this.held = kept;
  }

  private rowsBefore(bound: Batch, selection: Selection): Selection {
    if (selection.rows > MAX_SPANS) return selection;
    const places = findContenders(selection, this.keys, bound);
    const rows = places.length;
    if (rows === 0) return { rows, columns: [] };
    const columns = selection.columns.map(({ vector, indexes }) => {
      const kept = new Int32Array(rows);
      GATHER_VALUES.int32(indexes, places, rows, kept, 0);
      return { vector, indexes: kept };
    });
    return { rows, columns };
  }
}
