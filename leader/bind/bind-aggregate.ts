import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { AggregateUse } from '../functions/aggregates.ts';
import { bindAggregate } from '../functions/aggregates.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError, unsupported } from '../sql/errors.ts';
import { tooLarge } from '../sql/limits.ts';
import { bindPredicate } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import type { Grouping } from './grouping.ts';
import type { Precomputed } from './precomputed.ts';
import { enclosingScopes, type Scope } from './scope.ts';
import { columnsRead } from './walk-nested.ts';

/** The bits of a positive INTEGER. */
const MAX_GROUPING_ARGUMENTS = 31;

type FilteredUse = AggregateUse & { readonly filter?: Expr };

/** The first thing in the call that only an aggregate takes. */
export function aggregateModifier(call: ast.Call): string | undefined {
  if (call.distinct) return 'DISTINCT';
  if (call.filter) return 'FILTER';
  if (call.withinGroup) return 'WITHIN GROUP';
  return call.orderBy?.length ? 'ORDER BY' : undefined;
}

export function bindAggregateCall(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const written = bindUse(binder, call, scope);
  const grouping = owningGrouping(operandsOfUse(written), scope, 'aggregates');
  const known = grouping.bound.get(call);
  if (known) return known;
  const { filter, ...use } = copyableUse(written, grouping.operands);
  const expr = bindAggregate(use, (name, args, type, distinct = use.distinct) =>
    grouping.define({ name, args, distinct, filter }, type),
  );
  grouping.bound.set(call, expr);
  return expr;
}

export function bindGroupingCall(binder: Binder, call: ast.Call, scope: Scope): Expr {
  if (call.args.length === 0) throw syntaxError('GROUPING needs an argument', call.offset);
  if (call.args.length > MAX_GROUPING_ARGUMENTS) {
    throw tooLarge('arguments of GROUPING', MAX_GROUPING_ARGUMENTS);
  }
  const args = call.args.map((arg) => ({
    expr: binder.expression(arg, scope),
    offset: arg.offset,
  }));
  const inputs = args.map(({ expr }) => expr);
  return owningGrouping(inputs, scope, 'calls of GROUPING').defineMask(args);
}

export function bindUse(binder: Binder, call: ast.Call, scope: Scope): FilteredUse {
  const { name, offset } = call;
  if (call.ignoreNulls) {
    throw unsupported(`IGNORE NULLS in ${name}`, offset, 'Write FILTER (WHERE x IS NOT NULL).');
  }
  if (call.withinGroup && call.orderBy?.length) {
    throw syntaxError(`${name} cannot have both ORDER BY and WITHIN GROUP`, offset);
  }
  return {
    name,
    args: call.args.map((arg) => binder.expression(arg, scope)),
    distinct: call.distinct ?? false,
    orderBy: bindSortKeys(call.withinGroup ?? call.orderBy ?? [], offset, (key) =>
      binder.expression(key, scope),
    ),
    withinGroup: call.withinGroup !== undefined,
    filter: call.filter && bindPredicate(binder, call.filter, scope, 'filter'),
  };
}

/** The ORDER BY of an aggregate or a window, where a number is no position. */
export function bindSortKeys(
  items: readonly ast.OrderItem[],
  offset: number,
  bind: (key: ast.Expression) => Expr,
): AggregateUse['orderBy'] {
  return items.map(({ value, ...direction }) => {
    if (value === 'all') throw unsupported('ORDER BY ALL in an aggregate or a window', offset);
    return { expr: bind(value), ...direction };
  });
}

export function operandsOfUse({ args, orderBy, filter }: FilteredUse): Expr[] {
  return [...args, ...orderBy.map(({ expr }) => expr), ...(filter ? [filter] : [])];
}

export function copyableUse(use: FilteredUse, operands: Precomputed): FilteredUse {
  const filter = use.filter && operands.copyable(use.filter);
  const args = use.args.map((arg) => operands.copyable(arg, filter));
  const orderBy = use.orderBy.map((key) => ({ ...key, expr: operands.copyable(key.expr, filter) }));
  return { ...use, args, orderBy, filter };
}

/** An aggregate belongs to the innermost query whose columns it reads, which may be an outer one. */
function owningGrouping(inputs: readonly Expr[], scope: Scope, what: string): Grouping {
  const read = inputs.flatMap(columnsRead);
  if (read.some((id) => scope.windows?.computes(id))) {
    throw new ShoalError('groupingError', `${what} cannot hold window functions`);
  }
  if (read.some((id) => scope.expansions?.computes(id))) {
    const message = `UNNEST or a series inside ${what} is not supported`;
    throw new ShoalError('featureNotSupported', message, { hint: 'Move it to FROM.' });
  }
  const ownsSome = ({ namespace, grouping }: Scope) =>
    read.some((id) => namespace.owns(id) || grouping?.computes(id));
  const { grouping, clause } = enclosingScopes(scope).find(ownsSome) ?? scope;
  if (!grouping) {
    const hint = clause === 'WHERE' ? 'Use HAVING to filter groups.' : undefined;
    throw new ShoalError('groupingError', `${what} are not allowed in ${clause}`, { hint });
  }
  if (read.some((id) => grouping.computes(id))) {
    throw new ShoalError('groupingError', 'aggregates cannot be nested');
  }
  return grouping;
}
