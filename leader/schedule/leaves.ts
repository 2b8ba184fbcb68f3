import type { BufferReport } from '../../shared/task/stream-report.ts';
import { originOf, type Save } from '../distribute/physical-plan.ts';
import type { Facts } from '../specialize/facts.ts';

/** What stands in a plan for a save that is complete. */
export interface Leaf {
  readonly facts: readonly Facts[];
  /** By node. Absent where EXPLAIN only pretends to run the plan. */
  readonly reports?: readonly BufferReport[];
  /** For each of the save's numberings, the first ordinal of each node's rows. */
  readonly ordinals?: readonly (readonly number[])[];
}

/** The complete saves of a query. A view has the leaf of its origin, cut down to its own buckets. */
export class Leaves extends Map<Save, Leaf> {
  override has(save: Save): boolean {
    return super.has(originOf(save));
  }

  override get(save: Save): Leaf | undefined {
    const leaf = super.get(originOf(save));
    const { within } = save;
    if (!leaf?.reports || !within) return leaf;
    const reports = leaf.reports.map((whole) => {
      const rows = (whole.bucketRows ?? []).slice(...within).reduce((a, b) => a + b, 0);
      return { ...whole, rows, bytes: (whole.bytes * rows) / Math.max(whole.rows, 1) };
    });
    return { ...leaf, reports };
  }
}
