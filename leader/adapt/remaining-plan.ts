import type { BufferReport } from '../../shared/task/stream-report.ts';
import type { Distribution } from '../distribute/distribute.ts';
import type { Checkpoint, Finished } from '../distribute/observed.ts';
import type { Save } from '../distribute/physical-plan.ts';
import { extend, standIn } from '../optimize/build-plan.ts';
import type { SavedEstimate } from '../optimize/estimate.ts';
import { rewriteInputs } from '../optimize/rewrite.ts';
import { outputIds } from '../optimize/scope.ts';
import { columnRef } from '../plan/build-expr.ts';
import type { Ids, Join, Plan } from '../plan/plan.ts';
import { estimateOfSaved, finishedOf } from './observe.ts';

export type ReportsOf = (save: Save) => readonly BufferReport[] | undefined;

/** The work that a query has left, with a `shared` leaf for each part that it has done. */
export interface Remaining {
  readonly plan: Plan;
  /** By the id of the leaf. These also keep the leaves of earlier plans. */
  readonly finished: ReadonlyMap<number, Finished>;
  readonly estimates: ReadonlyMap<number, SavedEstimate>;
}

export function remainingPlan(
  from: Distribution,
  earlier: ReadonlyMap<number, Finished>,
  reportsOf: ReportsOf,
  ids: Ids,
): Remaining {
  const finished = new Map(earlier);
  const estimates = new Map(from.estimator.saved);
  // An aggregate's own save comes before that of the join which takes its groups.
  const reached = new Map(
    from.checkpoints.filter(({ save }) => reportsOf(save)).map((each) => [each.plan, each]),
  );

  const finish = (id: number, checkpoint: Checkpoint, definition: Plan) => {
    const reports = reportsOf(checkpoint.save) ?? [];
    finished.set(id, finishedOf({ ...checkpoint, plan: definition }, reports));
    estimates.set(id, estimateOfSaved({ ...checkpoint, plan: definition }, reports, from));
    return standIn(id, definition);
  };

  const visit = (plan: Plan): Plan => {
    const checkpoint = reached.get(plan);
    if (checkpoint && checkpoint.holds !== 'share') return finish(ids.next(), checkpoint, plan);
    if (checkpoint && plan.kind === 'share') {
      finish(plan.id, checkpoint, plan.definition);
      return visit(plan.body);
    }
    if (plan.kind !== 'join') return rewriteInputs(plan, visit);
    return visitSide('right', visitSide('left', plan));
  };

  /** A saved side has computed its keys, and the join now reads them as columns. */
  const visitSide = (side: 'left' | 'right', join: Join): Join => {
    const input = join[side];
    const checkpoint = reached.get(input);
    const columns = checkpoint?.keys;
    if (!columns) return { ...join, [side]: visit(input) };
    const computed = join.keys
      .map((key, at) => ({ column: columns[at], expr: key[side] }))
      .filter(({ column }) => !outputIds(input).has(column.id));
    const keys = join.keys.map((key, at) => ({ ...key, [side]: columnRef(columns[at]) }));
    return { ...join, keys, [side]: finish(ids.next(), checkpoint, extend(input, computed)) };
  };

  return { plan: visit(from.plan), finished, estimates };
}
