import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { RangeBuilder } from '../../shared/pruning/range-sets.ts';
import { RowMask } from '../../shared/runtime/masks/row-mask.ts';
import { isNarrow } from '../../shared/types/value-class.ts';
import { BATCH_ROWS, type Batch, type SortKey, type Vector } from '../../shared/vectors/vector.ts';

const STRETCH_ROWS = 4 * BATCH_ROWS;

/** Finds with SIMD the stretches of a morsel in which no row can enter a full Top-N. */
export class TopScreen {
  private readonly mask: RowMask;

  constructor(
    private readonly key: SortKey,
    memory: Allocator,
  ) {
    this.mask = new RowMask(new Int32Array(0), memory);
  }

  /** The other rows, or undefined if it cannot tell. `bound` has the key of the last row kept. */
  contenders({ rows, columns }: Batch, bound: Vector | undefined): RowRanges | undefined {
    const { column, descending, nullsFirst } = this.key;
    const vector = columns[column];
    if (!bound || bound.class === 'text' || vector.class === 'text') return undefined;
    if (!isNarrow(bound.class) || !isNarrow(vector.class)) return undefined;
    if (bound.validity?.[0] === 0 || (nullsFirst && vector.validity)) return undefined;
    const [last] = bound.values;
    const ranges = new RangeBuilder(0);
    for (let first = 0; first < rows; first += STRETCH_ROWS) {
      const end = Math.min(first + STRETCH_ROWS, rows);
      this.mask.begin(first, end - first);
      this.mask.keepRange(
        vector,
        descending ? last : -Infinity,
        descending ? Infinity : last,
        false,
      );
      if (this.mask.kept > 0) ranges.add(first, end);
    }
    return ranges.finish();
  }
}
