import type { OrderKey, Projection } from '../plan/plan.ts';
import type { PhysicalPlan } from './physical-plan.ts';
import type { Side } from './side.ts';

/** Tells the scans of remote tables under a LIMIT, a Top-N or an EXISTS how few rows are wanted. */
export function wantingOnly(
  side: Side,
  rows: number | undefined,
  order: readonly OrderKey[],
): Side {
  if (rows === undefined || !Number.isSafeInteger(rows)) return side;
  return { ...side, plan: tell(side.plan, rows, order) };
}

/** It passes only steps that keep each row, and the filter that the scan itself knows of. */
function tell(plan: PhysicalPlan, rows: number, order: readonly OrderKey[]): PhysicalPlan {
  switch (plan.kind) {
    case 'scan':
      return plan.source.isRemote && plan.maySkip ? { ...plan, first: { rows, order } } : plan;
    case 'filter':
      return plan.input.kind === 'scan' ? { ...plan, input: tell(plan.input, rows, order) } : plan;
    case 'project': {
      const below = order.map((key) => keyBelow(key, plan.items));
      return { ...plan, input: tell(plan.input, rows, below) };
    }
    case 'union':
      return { ...plan, inputs: plan.inputs.map((input) => tell(input, rows, order)) };
    default:
      return plan;
  }
}

/** A key that is computed keeps its id, which no column of a scan has. */
function keyBelow(key: OrderKey, items: readonly Projection[]): OrderKey {
  const expr = items.find(({ column }) => column.id === key.column)?.expr;
  return expr?.kind === 'column' ? { ...key, column: expr.id } : key;
}
