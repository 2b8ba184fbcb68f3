import type { Column, ColumnId } from '../plan/expr.ts';
import type { Arm, Union } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import type { DistributionContext } from './context.ts';
import { ANYWHERE } from './partitioning.ts';
import { type PhysicalPlan, pipedInputs } from './physical-plan.ts';
import { onNodes, project, type Side } from './side.ts';

export function placeUnion(
  union: Union,
  needed: ReadonlySet<ColumnId>,
  context: DistributionContext,
): Side {
  const columns = union.columns.filter((column) => needed.has(column.id));
  const arms = union.inputs.map((arm) => placeArm(arm, union.columns, columns, context));
  const site = arms.some((arm) => needsNodes(arm.plan)) ? 'nodes' : 'leader';
  const inputs = arms.map((arm) => (site === 'nodes' ? onNodes(arm, context.ids) : arm).plan);
  const rows = context.estimator.rows(union);
  return { plan: { kind: 'union', site, rows, inputs, columns }, columns, partitioning: ANYWHERE };
}

/** An arm that defines the `wanted` ones of its parent's `columns`. */
export function placeArm(
  arm: Arm,
  columns: readonly Column[],
  wanted: readonly Column[],
  context: DistributionContext,
): Side {
  const items = wanted.map((column) => ({
    column,
    expr: { kind: 'column', id: arm.columns[columns.indexOf(column)], type: column.type } as const,
  }));
  const side = context.place(arm.plan, columnsUsed(items.map((item) => item.expr)));
  return { ...project(side, items), columns: wanted };
}

function needsNodes(plan: PhysicalPlan): boolean {
  return plan.site === 'nodes' || pipedInputs(plan).some(needsNodes);
}
