import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import { bindFrom } from './bind-from.ts';
import { bindGroupBy } from './bind-group-by.ts';
import { bindOrder, bindOutputKey, projectAndSort } from './bind-order.ts';
import { bindPredicate } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { filtered } from './build.ts';
import { Expansions } from './expansions.ts';
import { Grouping } from './grouping.ts';
import { Namespace } from './namespace.ts';
import type { Lift } from './precomputed.ts';
import { ONE_ROW, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';
import { bindItems, withAliases } from './select-list.ts';
import { Windows } from './windows.ts';

/**
 * Rows pass through WHERE, grouping, HAVING, windows, QUALIFY, UNNEST, DISTINCT and ORDER BY, and
 * a clause may call for any step before it. So ORDER BY is bound with its SELECT.
 */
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
  const windows = new Windows(binder, select.windows ?? []);
  const expansions = new Expansions(binder);
  const all = { grouping, windows, expansions };
  const scopeOf = (clause: string, steps: Partial<typeof all> = {}) =>
    withAliases(binder, select.items, { parent: outer, namespace, clause, ...steps });
  const condition = (syntax: ast.Expression | undefined, scope: Scope) =>
    syntax && bindPredicate(binder, syntax, scope);

  const items = bindItems(binder, select, { parent: outer, namespace, clause: 'SELECT', ...all });
  const where = condition(select.where, scopeOf('WHERE'));
  const having = condition(select.having, scopeOf('HAVING', { grouping }));
  const qualify = condition(select.qualify, scopeOf('QUALIFY', { grouping, windows }));
  const order = bindOrder(binder, orderBy, items, scopeOf('ORDER BY', all));
  const distinctOn = select.distinctOn?.map((key) =>
    bindOutputKey(binder, key, items, scopeOf('DISTINCT ON', all)),
  );

  let plan = filtered(binder, from.plan, where);
  let lift: Lift = (expr) => expr;
  if (select.groupBy || having || grouping.hasCalls) {
    const keyScope = scopeOf('GROUP BY', { expansions });
    const sets = bindGroupBy(binder, select.groupBy, { items, ...all }, keyScope);
    const sources = [...new Set(sets.flat())].flatMap(({ expr }) => [
      ...expansions.sourcesOf(expr),
    ]);
    for (const id of sources) if (expansions.computes(id)) grouping.expanded.add(id);
    plan = expansions.plan(plan, lift, (id) => grouping.expanded.has(id));
    grouping.groupBy(sets);
    // An item that ORDER BY names must stay the same object.
    const lifted = new Map(items.map(({ expr }) => [expr, grouping.lift(expr)]));
    lift = (expr) => lifted.get(expr) ?? grouping.lift(expr);
    plan = filtered(binder, grouping.plan(plan), having && lift(having));
  }
  plan = filtered(binder, windows.plan(plan, lift), qualify && lift(qualify));
  plan = expansions.plan(plan, lift, (id) => !grouping.expanded.has(id));
  const liftOwn = <Each extends { readonly expr: Expr }>(each: Each): Each => ({
    ...each,
    expr: lift(each.expr),
  });
  return projectAndSort(binder, plan, {
    items: items.map(liftOwn),
    order: order.map(liftOwn),
    distinct: select.distinct,
    distinctOn: distinctOn?.map(lift),
  });
}
