import { type Allocator, HEAP } from '../../shared/memory/allocator.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import {
  freeKeys,
  keysOf,
  type NormalKey,
  normalizeKeys,
} from '../../shared/runtime/sort/normalize.ts';
import type { Ordered } from '../../shared/runtime/sort/sorter.ts';
import { copyRows, selectRows } from '../../shared/vectors/select.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';

/** Finds where some keys change, in sorted rows that come a lot at a time. */
export class Changes {
  /** Of the last row so far. */
  private last: readonly NormalKey[] | undefined;

  constructor(
    private readonly keys: readonly SortKey[],
    private readonly memory: Allocator,
  ) {}

  /** The places in the lot of the rows that differ from the one before. The very first does. */
  among({ batch, order }: Ordered): number[] {
    const keys = normalizeKeys(selectRows(batch, order), this.keys, this.memory);
    const places = this.last && compareRows(this.last, 0, keys, 0) === 0 ? [] : [0];
    for (let at = 1; at < order.length; at++) {
      if (compareRows(keys, at - 1, keys, at) !== 0) places.push(at);
    }
    freeKeys(keys, this.memory);
    this.last = keysOf(copyRows(batch, order.subarray(-1), HEAP), this.keys, HEAP);
    return places;
  }
}
