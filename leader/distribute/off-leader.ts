import type { Ids } from '../plan/plan.ts';
import { type PhysicalPlan, pipedInputs } from './physical-plan.ts';
import { onNodes, type Side } from './side.ts';

/** The most rows that a step on the leader may have to hold. Only the nodes can spill. */
const MAX_LEADER_ROWS = 100_000;

/** Sends rows back to the nodes if the next step, which holds `heldRows` of them, could hold too many. */
export function offLeaderIfLarge(side: Side, ids: Ids, heldRows = Infinity): Side {
  return heldRows > MAX_LEADER_ROWS && mayBeLarge(side.plan) ? onNodes(side, ids) : side;
}

/** By the plan's limits, not its estimates. What needs no nodes at all stays on the leader. */
function mayBeLarge(plan: PhysicalPlan): boolean {
  if (plan.kind === 'aggregate' && plan.keys.length === 0) return false;
  if ('limit' in plan && (plan.limit ?? Infinity) <= MAX_LEADER_ROWS) return false;
  return plan.site === 'nodes' || pipedInputs(plan).some(mayBeLarge);
}
