import type { Allocator } from '../../shared/memory/allocator.ts';
import { atOnce } from '../../shared/runtime/steps.ts';
import type { WindowOrder } from '../../shared/task/window-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { selectRows } from '../../shared/vectors/select.ts';
import { windowOrder } from './partitions.ts';

/** Drops, before they are saved and moved, the rows that a Top-N for each partition cannot want. */
export class EarlyTop {
  /** It stops trying once a sort has not halved the rows: the partitions are small. */
  private pays = true;

  constructor(
    private readonly window: WindowOrder,
    private readonly memory: Allocator,
  ) {}

  /** Leaves the rows that may still be wanted, and tells whether that is few of them. */
  thin(staged: BatchBuilder): boolean {
    if (!this.pays) return false;
    const batch = staged.view();
    const { order, rows } = atOnce(windowOrder(batch, this.window, this.memory));
    this.pays = rows <= batch.rows / 2;
    if (this.pays) {
      const kept = new BatchBuilder(batch.columns, this.memory);
      kept.append(selectRows(batch, order.subarray(0, rows)));
      staged.reset();
      for (let row = 0; row < rows; row++) order[row] = row;
      staged.append(selectRows(kept.view(), order.subarray(0, rows)));
      kept.free();
    }
    this.memory.free(order);
    return this.pays;
  }
}
