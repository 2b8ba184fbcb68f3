import { passThrough } from '../../plan/build-expr.ts';
import type { OrderKey, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';

interface SortedInput {
  /** The same rows, with the columns that they are sorted by. */
  readonly plan: Plan;
  readonly keys: readonly OrderKey[];
  readonly limit?: number;
}

/** Undefined if the rows have no order. */
export function sortedInput(plan: Plan): SortedInput | undefined {
  if (plan.kind === 'sort') return { plan, keys: plan.keys };
  if (plan.kind !== 'project' && plan.kind !== 'filter' && plan.kind !== 'limit') return undefined;
  const sorted = sortedInput(plan.input);
  if (!sorted) return undefined;
  const { plan: input, keys } = sorted;
  if (plan.kind === 'filter') return { ...sorted, plan: { ...plan, input } };
  if (plan.kind === 'limit') {
    const limits = [plan.limit, sorted.limit].filter((limit) => limit !== undefined);
    return {
      plan: { ...plan, input },
      keys,
      limit: limits.length > 0 ? Math.min(...limits) : undefined,
    };
  }
  const dropped = outputOf(input)
    .filter(({ id }) => keys.some((key) => key.column === id))
    .filter(({ id }) => !plan.items.some((item) => item.column.id === id));
  return {
    ...sorted,
    plan: { ...plan, input, items: [...plan.items, ...dropped.map(passThrough)] },
  };
}

/** Puts those rows back in order. The limit drops none, but lets the leader group few of them in that order. */
export function sortedAgain(input: Plan, { keys, limit }: SortedInput): Plan {
  return { kind: 'limit', input: { kind: 'sort', input, keys }, limit, offset: 0 };
}
