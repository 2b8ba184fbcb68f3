import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { conjunctsOf } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type { Plan } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import { bindFrom } from './bind-from.ts';
import { bindOrder, projectAndSort } from './bind-order.ts';
import { bindPredicate } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { isConstant } from './constant.ts';
import { Grouping } from './grouping.ts';
import { Namespace } from './namespace.ts';
import { outputName } from './output-name.ts';
import { ONE_ROW, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';
import { bindItems, type Item, referencedItem, withAliases } from './select-list.ts';

/** ORDER BY is bound with its SELECT, since it may read the input and add aggregates. */
export function bindSelect(
  binder: Binder,
  select: ast.Select,
  orderBy: readonly ast.OrderItem[],
  outer: Scope,
): Relation {
  if (select.into) {
    throw syntaxError('INTO belongs in the first SELECT of a statement', select.into.name.offset);
  }
  const from = select.from ? bindFrom(binder, select.from, outer) : { plan: ONE_ROW, columns: [] };
  const namespace = new Namespace(from.columns);
  const grouping = new Grouping(binder, namespace);
  const rows = (clause: string) =>
    withAliases(binder, select.items, { parent: outer, namespace, clause });
  const groups = (clause: string) =>
    withAliases(binder, select.items, { parent: outer, namespace, clause, grouping });

  const listScope = { parent: outer, namespace, clause: 'SELECT', grouping };
  const items = bindItems(binder, select.items, listScope);
  const where = select.where && bindPredicate(binder, select.where, rows('WHERE'));
  const having = select.having && bindPredicate(binder, select.having, groups('HAVING'));
  const order = bindOrder(binder, orderBy, items, groups('ORDER BY'));
  const { distinct, groupBy } = select;

  const input = filtered(binder, from.plan, where);
  if (!groupBy && !having && !grouping.hasCalls) {
    return projectAndSort(binder, input, { items, order, distinct });
  }

  const keys =
    groupBy === 'all'
      ? implicitKeys(items, grouping)
      : (groupBy ?? []).map((key) => bindKey(binder, key, items, rows('GROUP BY'), grouping));
  for (const { expr, name } of keys) grouping.addKey(expr, name);
  const lifted = new Map(items.map(({ expr }) => [expr, grouping.lift(expr)]));
  const lift = <Each extends { readonly expr: Expr }>(each: Each): Each => ({
    ...each,
    expr: lifted.get(each.expr) ?? grouping.lift(each.expr),
  });
  const grouped = filtered(binder, grouping.plan(input), having && grouping.lift(having));
  return projectAndSort(binder, grouped, {
    items: items.map(lift),
    order: order.map(lift),
    distinct,
  });
}

function filtered(binder: Binder, input: Plan, predicate: Expr | undefined): Plan {
  if (!predicate) return input;
  return binder.draws.hoist({ kind: 'filter', input, conjuncts: conjunctsOf(predicate) });
}

/** For GROUP BY ALL. Constants are left out, so that `SELECT 1, count(*)` always has its row. */
function implicitKeys(items: readonly Item[], grouping: Grouping): readonly Item[] {
  if (!grouping.hasCalls) return items;
  return items.filter(({ expr }) => !grouping.isAggregated(expr) && !isConstant(expr));
}

/** Unlike in ORDER BY, a bare name is an input column before it is an output column. */
function bindKey(
  binder: Binder,
  syntax: ast.Expression,
  items: readonly Item[],
  scope: Scope,
  grouping: Grouping,
): Item {
  const isInput = syntax.kind === 'column' && scope.namespace.find(syntax.name, syntax.table);
  const item = isInput ? undefined : referencedItem(items, syntax, scope.clause);
  if (!item) {
    const expr = binder.expression(syntax, scope);
    return { expr, name: outputName(syntax, expr, scope) };
  }
  if (!grouping.isAggregated(item.expr)) return item;
  const { offset } = syntax;
  throw new ShoalError('groupingError', 'aggregates are not allowed in GROUP BY', { offset });
}
