import type { Plan } from '../../plan/plan.ts';
import { bottomUp } from '../rewrite.ts';

/** A limit reads only the first `offset + limit` rows of a sort, so the sort is a Top-N. */
export function limitSorts(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'limit' || node.limit === undefined) return node;
    const top = node.offset + node.limit;
    return Number.isSafeInteger(top) ? { ...node, input: keepTop(node.input, top) } : node;
  });
}

function keepTop(plan: Plan, top: number): Plan {
  if (plan.kind === 'sort') return { ...plan, top };
  return plan.kind === 'project' ? { ...plan, input: keepTop(plan.input, top) } : plan;
}
