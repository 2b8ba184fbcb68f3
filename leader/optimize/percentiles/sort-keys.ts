import { passThrough } from '../../plan/build-expr.ts';
import type { OrderKey, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';

/** The same rows with the columns that they are sorted by. Undefined if they have no order. */
export function withSortKeys(plan: Plan): { plan: Plan; keys: readonly OrderKey[] } | undefined {
  if (plan.kind === 'sort') return { plan, keys: plan.keys };
  if (plan.kind !== 'project' && plan.kind !== 'filter' && plan.kind !== 'limit') return undefined;
  const sorted = withSortKeys(plan.input);
  if (!sorted) return undefined;
  const { plan: input, keys } = sorted;
  if (plan.kind !== 'project') return { plan: { ...plan, input }, keys };
  const dropped = outputOf(input)
    .filter(({ id }) => keys.some((key) => key.column === id))
    .filter(({ id }) => !plan.items.some((item) => item.column.id === id));
  return { plan: { ...plan, input, items: [...plan.items, ...dropped.map(passThrough)] }, keys };
}
