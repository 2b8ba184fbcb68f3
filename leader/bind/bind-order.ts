import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isUntyped } from '../functions/coerce.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { OrderKey, Plan } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import type { Binder } from './binder.ts';
import { NAMELESS } from './output-name.ts';
import { Projections } from './projections.ts';
import { distinctRows, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';
import { type Item, referencedItem } from './select-list.ts';

export interface Ordering extends Omit<OrderKey, 'column'> {
  readonly expr: Expr;
  readonly offset?: number;
}

export interface Output {
  readonly items: readonly Item[];
  readonly order: readonly Ordering[];
  readonly distinct: boolean;
}

export function bindOrder(
  binder: Binder,
  orderBy: readonly ast.OrderItem[],
  items: readonly Item[],
  scope: Scope,
): Ordering[] {
  return orderBy.flatMap(({ value, ...direction }) => {
    if (value === 'all') return items.map(({ expr }) => ({ expr, ...direction }));
    const expr =
      referencedItem(items, value, scope.clause)?.expr ?? binder.expression(value, scope);
    return [{ expr, offset: value.offset, ...direction }];
  });
}

/** Computes the items and the sort keys in one projection, then removes duplicates and sorts. */
export function projectAndSort(binder: Binder, input: Plan, shape: Output): Relation {
  const inputIds = new Set(outputOf(input).map(({ id }) => id));
  const projections = new Projections(binder.ids, (id) => inputIds.has(id));
  const untyped = new Map<ColumnId, Expr>();
  const selected = new Map<Expr, ColumnId>();
  const output = shape.items.map(({ expr, name }) => {
    const column = projections.add(expr, name);
    selected.set(expr, column.id);
    if (isUntyped(expr)) untyped.set(column.id, expr);
    return { ...column, name };
  });

  const keys = new Map<ColumnId, OrderKey>();
  for (const { expr, offset, descending, nullsFirst } of shape.order) {
    const known = selected.get(expr) ?? projections.find(expr)?.id;
    if (known === undefined && shape.distinct) {
      const message = 'with SELECT DISTINCT, ORDER BY expressions must be in the select list';
      throw new ShoalError('invalidColumnReference', message, { offset });
    }
    const column = known ?? projections.add(expr, NAMELESS).id;
    if (!keys.has(column)) keys.set(column, { column, descending, nullsFirst });
  }

  let plan = binder.draws.hoist({ kind: 'project', input, items: projections.items });
  if (shape.distinct) plan = distinctRows(plan, outputOf(plan));
  if (keys.size > 0) plan = { kind: 'sort', input: plan, keys: [...keys.values()] };
  return { plan, output, untyped };
}
