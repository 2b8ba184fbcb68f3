import type { Plan, Shared } from '../../plan/plan.ts';
import { inputsOf } from '../../plan/walk-plan.ts';
import { bottomUp } from '../rewrite.ts';

/** A share with one reader is computed once without being stored, and filters can then enter it. */
export function inlineShares(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'share' || countReaders(node.body, node.id) > 1) return node;
    return bottomUp(node.body, (leaf) =>
      leaf.kind === 'shared' && leaf.id === node.id ? read(leaf, node.definition) : leaf,
    );
  });
}

function countReaders(plan: Plan, id: number): number {
  if (plan.kind === 'shared') return plan.id === id ? 1 : 0;
  // A recursion's step reads again in every round.
  if (plan.kind === 'recursive' && countReaders(plan.step.plan, id) > 0) return Infinity;
  return inputsOf(plan).reduce((count, input) => count + countReaders(input, id), 0);
}

function read(leaf: Shared, input: Plan): Plan {
  const items = leaf.columns.map(({ from, ...column }) => ({
    column,
    expr: { kind: 'column', id: from, type: column.type } as const,
  }));
  return { kind: 'project', input, items };
}
