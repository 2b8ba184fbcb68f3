import type { Plan } from '../../plan/plan.ts';
import { rewriteInputs } from '../rewrite.ts';

/** An order is seen only by the client or a limit, through projections, filters and limits. */
export function removeSorts(plan: Plan): Plan {
  return visit(plan, true);
}

function visit(plan: Plan, orderIsSeen: boolean): Plan {
  if (plan.kind === 'sort' && !orderIsSeen && plan.top === undefined) {
    return visit(plan.input, false);
  }
  if (plan.kind === 'share') {
    const definition = visit(plan.definition, false);
    return { ...plan, definition, body: visit(plan.body, orderIsSeen) };
  }
  const passesOrder = plan.kind === 'project' || plan.kind === 'filter';
  const seenBelow = plan.kind === 'limit' || (passesOrder && orderIsSeen);
  return rewriteInputs(plan, (input) => visit(input, seenBelow));
}
