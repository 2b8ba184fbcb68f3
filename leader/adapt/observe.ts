// What the nodes' reports of a save say, in the planner's terms.

import type { BufferReport } from '../../shared/task/stream-report.ts';
import { isExact } from '../../shared/types/sql-type.ts';
import { type Bounds, unionBounds } from '../../shared/vectors/bounds.ts';
import type { Distribution } from '../distribute/distribute.ts';
import type { Checkpoint, Finished } from '../distribute/observed.ts';
import { originOf, type Save } from '../distribute/physical-plan.ts';
import { stepsUnder } from '../distribute/streams.ts';
import { thinned } from '../optimize/estimate/column-estimate.ts';
import type { SavedEstimate } from '../optimize/estimate.ts';
import type { ColumnId } from '../plan/expr.ts';

export function finishedOf(checkpoint: Checkpoint, reports: readonly BufferReport[]): Finished {
  const rows = rowsOf(reports);
  const bytes = reports.reduce((sum, report) => sum + report.bytes, 0);
  const counts = reports.flatMap(({ bucketRows }) => (bucketRows ? [bucketRows] : []));
  const { side, holds } = checkpoint;
  return {
    ...checkpoint,
    side: holds === 'work' ? side : { ...side, plan: { ...side.plan, rows } },
    rows,
    bytes,
    bucketRows: counts.length > 0 ? counts : undefined,
  };
}

export function boundsIn(reports: readonly BufferReport[], column: number): Bounds | undefined {
  return reports.map(({ ranges }) => ranges[column]).reduce(unionBounds, undefined);
}

export function rowsOf(reports: readonly BufferReport[]): number {
  return reports.reduce((sum, report) => sum + report.rows, 0);
}

/** The old estimate of a checkpoint's plan, corrected by what was saved. */
export function estimateOfSaved(
  { plan, save, holds }: Checkpoint,
  reports: readonly BufferReport[],
  from: Distribution,
): SavedEstimate {
  const expected = from.estimator.rows(plan);
  const saved = Math.max(1, rowsOf(reports));
  // How many partial groups there are depends on which slice took which morsel. A plan that went by
  // that could differ from run to run, and compile again.
  const rows =
    holds === 'work' ? expected : isKeyFiltered(save, from) ? Math.max(saved, expected) : saved;
  const column = (id: ColumnId) => {
    const old = from.estimator.column(plan, id);
    if (rows <= expected) return thinned(old, expected, rows);
    const grown = (old.distinct * rows) / expected;
    const stored = old.scan?.source.rowCount ?? Infinity;
    const distinct = Math.min(grown, stored, spanOf(id, save, reports));
    return { ...old, distinct, domain: Math.max(old.domain, distinct) };
  };
  return { rows, column, isReusable: holds !== 'share' };
}

/** The most distinct values that a saved column can have. */
function spanOf(id: ColumnId, { columns }: Save, reports: readonly BufferReport[]): number {
  const at = columns.findIndex((column) => column.id === id && isExact(column.type));
  const bounds = boundsIn(reports, at);
  return bounds ? bounds.max - bounds.min + 1 : Infinity;
}

/**
 * Whether the keys of a join that is yet to run have thinned a save. Estimates leave such rows for
 * that join to drop, so fewer rows are no error, and taking them for one would count the drop twice.
 */
export function isKeyFiltered(save: Save, { publishedKeys }: Distribution): boolean {
  const steps = stepsUnder(save.input, () => false);
  const joined = new Set(steps.flatMap((it) => (it.kind === 'join' ? originOf(it.build) : [])));
  return steps
    .flatMap((step) => (step.kind === 'filter' ? step.conjuncts : []))
    .flatMap((test) => (test.kind === 'keyFilter' && publishedKeys.get(test.filter)) || [])
    .some((published) => !joined.has(originOf(published.save)));
}
