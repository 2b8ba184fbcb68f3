import { isVolatile } from '../../functions/properties.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Aggregate, Plan } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { definitionsOf } from '../build-plan.ts';
import { staysSmall } from '../expr-size.ts';

/** A subquery as the rows of `core` that pass `conjuncts`, and an expression to take of each. */
export interface Peeled {
  readonly core: Plan;
  readonly conjuncts: readonly Expr[];
  readonly result: Expr;
}

/** Folds the top of a subquery into its result, which may read outer columns as it likes. */
export function peel(core: Plan, result: Expr, conjuncts: readonly Expr[] = []): Peeled {
  if (core.kind === 'sort') return peel(core.input, result, conjuncts);
  if (core.kind === 'filter') return peel(core.input, result, [...core.conjuncts, ...conjuncts]);
  if (core.kind === 'limit' && core.offset === 0 && core.limit !== 0 && atMostOneRow(core.input)) {
    return peel(core.input, result, conjuncts);
  }
  if (core.kind !== 'project' || core.items.some(({ expr }) => isVolatile(expr))) {
    return { core, conjuncts, result };
  }
  const definitions = definitionsOf(core.items);
  if (![result, ...conjuncts].every((expr) => staysSmall(expr, definitions))) {
    return { core, conjuncts, result };
  }
  const inline = (expr: Expr) => substitute(expr, definitions);
  return peel(core.input, inline(result), conjuncts.map(inline));
}

/** Drops from the top of a subquery what cannot change whether it has a row. */
export function forExistence(plan: Plan): Plan {
  switch (plan.kind) {
    case 'project':
    case 'sort':
    case 'window':
      return forExistence(plan.input);
    case 'aggregate':
      return plan.keys.length > 0 ? forExistence(plan.input) : plan;
    case 'limit':
      if (plan.limit === 0) return { kind: 'values', columns: [], rows: [] };
      return plan.offset === 0 ? forExistence(plan.input) : { ...plan, limit: 1 };
    default:
      return plan;
  }
}

export function isTotal(plan: Plan): plan is Aggregate {
  return plan.kind === 'aggregate' && plan.keys.length === 0;
}

export function exactlyOneRow(plan: Plan): boolean {
  if (plan.kind === 'project' || plan.kind === 'sort') return exactlyOneRow(plan.input);
  return isTotal(plan) || (plan.kind === 'values' && plan.rows.length === 1);
}

export function atMostOneRow(plan: Plan): boolean {
  switch (plan.kind) {
    case 'values':
      return plan.rows.length <= 1;
    case 'limit':
      return (plan.limit !== undefined && plan.limit <= 1) || atMostOneRow(plan.input);
    case 'aggregate':
      return plan.keys.length === 0 || atMostOneRow(plan.input);
    case 'filter':
    case 'project':
    case 'sort':
    case 'window':
      return atMostOneRow(plan.input);
    case 'share':
      return atMostOneRow(plan.body);
    default:
      return false;
  }
}
