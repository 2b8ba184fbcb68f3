import type { Allocator } from '../../shared/memory/allocator.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import {
  ascending,
  freeKeys,
  keysOf,
  type NormalKey,
} from '../../shared/runtime/sort/normalize.ts';
import { radixSortSteps } from '../../shared/runtime/sort/radix-sort.ts';
import type { WindowOrder } from '../../shared/task/window-spec.ts';
import { rowRange } from '../../shared/vectors/select.ts';
import type { Batch, SortKey } from '../../shared/vectors/vector.ts';

/** For each row, the half-open run of rows that it belongs to, or reads. */
export interface Spans {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Rows that tie in the window's order. They are numbered through all partitions. */
export interface PeerGroups {
  readonly ofRow: Int32Array;
  /** Where each starts, and then where the last ends. */
  readonly starts: Int32Array;
}

export function windowKeys({ partitionBy, orderBy }: WindowOrder): SortKey[] {
  return [...partitionBy.map(ascending), ...orderBy];
}

/** The first `rows` of `order` are the row numbers by partition and order, less those past the top. */
interface Arranged {
  readonly order: Int32Array;
  readonly rows: number;
}

/** The caller frees the order. */
export function windowOrder(batch: Batch, window: WindowOrder, memory: Allocator): Arranged {
  const steps = windowOrderSteps(batch, window, memory);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** The same, with pauses. */
export function* windowOrderSteps(
  batch: Batch,
  { partitionBy, orderBy, top }: WindowOrder,
  memory: Allocator,
): Generator<undefined, Arranged> {
  const keys = keysOf(batch, windowKeys({ partitionBy, orderBy }), memory);
  const order = rowRange(0, batch.rows, memory);
  yield* radixSortSteps(keys, order, memory);
  const rows =
    top === undefined ? batch.rows : keepTop(order, keys.slice(0, partitionBy.length), top);
  freeKeys(keys, memory);
  return { order, rows };
}

function keepTop(order: Int32Array, partitionKeys: readonly NormalKey[], top: number): number {
  let kept = 0;
  for (let at = 0, place = 0, previous = order[0]; at < order.length; at++, place++) {
    const row = order[at];
    if (compareRows(partitionKeys, previous, partitionKeys, row) !== 0) place = 0;
    if (place < top) order[kept++] = row;
    previous = row;
  }
  return kept;
}

/** Where the partitions and the peers lie, among rows that are in a window's order. */
export class Partitions implements Spans {
  readonly rows: number;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  private groups: PeerGroups | undefined;

  constructor(
    readonly batch: Batch,
    readonly order: WindowOrder,
    readonly memory: Allocator,
  ) {
    const { rows } = batch;
    this.rows = rows;
    this.starts = this.integers();
    this.ends = this.integers();
    const keys = keysOf(batch, order.partitionBy.map(ascending), memory);
    for (let start = 0, end = 1; start < rows; start = end++) {
      while (end < rows && compareRows(keys, start, keys, end) === 0) end++;
      for (let row = start; row < end; row++) {
        this.starts[row] = start;
        this.ends[row] = end;
      }
    }
    freeKeys(keys, memory);
  }

  get peers(): PeerGroups {
    this.groups ??= this.findPeers();
    return this.groups;
  }

  /** An array with an arbitrary element for each row. */
  integers(extra = 0): Int32Array {
    return this.memory.allocate(Int32Array, this.rows + extra);
  }

  doubles(extra = 0): Float64Array {
    return this.memory.allocate(Float64Array, this.rows + extra);
  }

  private findPeers(): PeerGroups {
    const keys = keysOf(this.batch, this.order.orderBy, this.memory);
    const ofRow = this.integers();
    const starts = this.integers(1);
    let groups = 0;
    for (let row = 0; row < this.rows; row++) {
      const isFirst = row === this.starts[row] || compareRows(keys, row - 1, keys, row) !== 0;
      if (isFirst) starts[groups++] = row;
      ofRow[row] = groups - 1;
    }
    starts[groups] = this.rows;
    freeKeys(keys, this.memory);
    return { ofRow, starts: starts.subarray(0, groups + 1) };
  }
}
