import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isBlankList, isUntyped } from '../functions/coerce.ts';
import { columnRef, compare, literal } from '../plan/build-expr.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { OrderKey, Plan } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import type { Binder } from './binder.ts';
import { filtered, numbered } from './build.ts';
import { NAMELESS } from './output-name.ts';
import { Projections } from './projections.ts';
import { distinctRows, type Item, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';
import { referencedItem } from './select-list.ts';

export interface Ordering extends Omit<OrderKey, 'column'> {
  readonly expr: Expr;
  readonly offset?: number;
}

export interface Output {
  readonly items: readonly Item[];
  readonly order: readonly Ordering[];
  readonly distinct: boolean;
  readonly distinctOn?: readonly Expr[];
}

export function bindOrder(
  binder: Binder,
  orderBy: readonly ast.OrderItem[],
  items: readonly Item[],
  scope: Scope,
): Ordering[] {
  return orderBy.flatMap(({ value, ...direction }) => {
    if (value === 'all') return items.map(({ expr }) => ({ expr, ...direction }));
    return [
      { expr: bindOutputKey(binder, value, items, scope), offset: value.offset, ...direction },
    ];
  });
}

/** In ORDER BY and DISTINCT ON, a bare name is an output column before it is an input column. */
export function bindOutputKey(
  binder: Binder,
  syntax: ast.Expression,
  items: readonly Item[],
  scope: Scope,
): Expr {
  return referencedItem(items, syntax, scope.clause)?.expr ?? binder.expression(syntax, scope);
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
    if (isUntyped(expr) || isBlankList(expr)) untyped.set(column.id, expr);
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

  const partitionBy = shape.distinctOn?.map(
    (expr) => selected.get(expr) ?? (projections.find(expr) ?? projections.add(expr, NAMELESS)).id,
  );

  let plan = binder.draws.hoist({ kind: 'project', input, items: projections.items });
  if (shape.distinct) plan = distinctRows(plan, outputOf(plan));
  if (partitionBy) plan = firstOfEach(binder, plan, [...new Set(partitionBy)], [...keys.values()]);
  if (keys.size > 0) plan = { kind: 'sort', input: plan, keys: [...keys.values()] };
  return { plan, output, untyped };
}

function firstOfEach(
  binder: Binder,
  input: Plan,
  partitionBy: readonly ColumnId[],
  order: readonly OrderKey[],
): Plan {
  const orderBy = order.filter(({ column }) => !partitionBy.includes(column));
  const { plan, number } = numbered(binder, input, partitionBy, orderBy);
  return filtered(binder, plan, compare('=', columnRef(number), literal(1n, number.type)));
}
