import type { Allocator } from '../../shared/memory/allocator.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import {
  ascending,
  freeKeys,
  keysInSteps,
  type NormalKey,
} from '../../shared/runtime/sort/normalize.ts';
import { radixSortSteps } from '../../shared/runtime/sort/radix-sort.ts';
import { inSteps, type Pausing, rowNumbersInSteps } from '../../shared/runtime/steps.ts';
import type { WindowOrder } from '../../shared/task/window-spec.ts';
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
export function* windowOrder(
  batch: Batch,
  { partitionBy, orderBy, top, withTies }: WindowOrder,
  memory: Allocator,
): Pausing<Arranged> {
  const keys = yield* keysInSteps(batch, windowKeys({ partitionBy, orderBy }), memory);
  const order = yield* rowNumbersInSteps(batch.rows, memory);
  yield* radixSortSteps(keys, order, memory);
  const partitionKeys = keys.slice(0, partitionBy.length);
  const tieKeys = withTies ? keys.slice(partitionBy.length) : undefined;
  const rows = top === undefined ? batch.rows : yield* keepTop(order, partitionKeys, top, tieKeys);
  freeKeys(keys, memory);
  return { order, rows };
}

function* keepTop(
  order: Int32Array,
  partitionKeys: readonly NormalKey[],
  top: number,
  tieKeys: readonly NormalKey[] | undefined,
): Pausing<number> {
  let [kept, place, previous] = [0, 0, order[0]];
  yield* inSteps(order.length, (from, to) => {
    for (let at = from; at < to; at++, place++) {
      const row = order[at];
      if (compareRows(partitionKeys, previous, partitionKeys, row) !== 0) place = 0;
      else if (place === top && tieKeys && compareRows(tieKeys, previous, tieKeys, row) === 0)
        place--;
      if (place < top) order[kept++] = row;
      previous = row;
    }
  });
  return kept;
}

/** Where the partitions and the peers lie, among rows that are in a window's order. */
export class Partitions implements Spans {
  readonly rows: number;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** By column, what the calls with DISTINCT have found. */
  readonly firstOfEachValue = new Map<number, Uint8Array>();
  count = 0;
  private groups: PeerGroups | undefined;

  static *of(batch: Batch, order: WindowOrder, memory: Allocator): Pausing<Partitions> {
    const partitions = new Partitions(batch, order, memory);
    const { rows, starts, ends } = partitions;
    const keys = yield* keysInSteps(batch, order.partitionBy.map(ascending), memory);
    yield* inSteps(rows, (from, to) => {
      for (let row = from, start = from > 0 ? starts[from - 1] : 0; row < to; row++) {
        if (compareRows(keys, start, keys, row) !== 0) start = row;
        if (start === row) partitions.count++;
        starts[row] = start;
      }
    });
    yield* inSteps(rows, (from, to) => {
      for (let row = rows - 1 - from; row >= rows - to; row--) {
        ends[row] = row + 1 < rows && starts[row + 1] <= row ? ends[row + 1] : row + 1;
      }
    });
    freeKeys(keys, memory);
    return partitions;
  }

  private constructor(
    readonly batch: Batch,
    readonly order: WindowOrder,
    readonly memory: Allocator,
  ) {
    const { rows } = batch;
    this.rows = rows;
    this.starts = this.integers();
    this.ends = this.integers();
  }

  *peers(): Pausing<PeerGroups> {
    this.groups ??= yield* this.findPeers();
    return this.groups;
  }

  /** An element for each row, not yet cleared. */
  integers(extra = 0): Int32Array {
    return this.memory.allocate(Int32Array, this.rows + extra);
  }

  doubles(): Float64Array {
    return this.memory.allocate(Float64Array, this.rows);
  }

  private *findPeers(): Pausing<PeerGroups> {
    const keys = yield* keysInSteps(this.batch, this.order.orderBy, this.memory);
    const ofRow = this.integers();
    const starts = this.integers(1);
    let groups = 0;
    yield* inSteps(this.rows, (from, to) => {
      for (let row = from; row < to; row++) {
        const isFirst = row === this.starts[row] || compareRows(keys, row - 1, keys, row) !== 0;
        if (isFirst) starts[groups++] = row;
        ofRow[row] = groups - 1;
      }
    });
    starts[groups] = this.rows;
    freeKeys(keys, this.memory);
    return { ofRow, starts: starts.subarray(0, groups + 1) };
  }
}
