import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { aggregateNames, bindAggregate, isAggregate } from '../functions/aggregates.ts';
import { castTo, isUntyped, unify } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { bindPredicate, comparison } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { isDraw } from './draws.ts';
import { enclosingScopes, type Scope } from './scope.ts';
import { STATEMENT_FUNCTIONS } from './statement-functions.ts';
import { columnsRead } from './walk-nested.ts';

export function bindFunction(binder: Binder, call: ast.Call, scope: Scope): Expr {
  if (isAggregate(call.name)) return bindAggregateCall(binder, call, scope);
  const expr = bindScalarCall(binder, call, scope);
  const modifier = (call.star && '*') || (call.distinct && 'DISTINCT') || (call.filter && 'FILTER');
  if (!modifier) return expr;
  throw new ShoalError('wrongObjectType', `${call.name} is no aggregate: it takes no ${modifier}`);
}

function bindScalarCall(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const args = call.args.map((arg) => binder.expression(arg, scope));
  const fixed = STATEMENT_FUNCTIONS.get(call.name);
  if (fixed) {
    if (args.length === 0) return fixed(binder.catalog.facts);
    throw new ShoalError('undefinedFunction', `${call.name} takes no arguments`);
  }
  if (call.name === 'coalesce') {
    if (args.length === 0) throw new ShoalError('syntaxError', 'COALESCE needs an argument');
    const alike = unify(args, 'COALESCE');
    return alike.length > 1 ? { kind: 'coalesce', args: alike, type: alike[0].type } : alike[0];
  }
  if (call.name === 'nullif') {
    if (args.length !== 2) throw new ShoalError('syntaxError', 'NULLIF takes two arguments');
    return nullIf(args[0], args[1], binder.expression(call.args[0], scope));
  }
  const expr = bindCall(call.name, args, aggregateNames());
  return isDraw(expr) ? binder.draws.canonical(call, scope, expr) : expr;
}

/** `copy` is `value` bound again. */
function nullIf(value: Expr, other: Expr, copy: Expr): Expr {
  const otherwise = isUntyped(copy) ? unify([copy, other], 'NULLIF')[0] : copy;
  const { type } = otherwise;
  const when = comparison('=', castTo(value, type), other);
  return { kind: 'case', branches: [{ when, result: literal(null, type) }], otherwise, type };
}

function bindAggregateCall(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const bindInputs = () => ({
    args: call.args.map((arg) => binder.expression(arg, scope)),
    filter: call.filter && bindPredicate(binder, call.filter, scope, 'filter'),
  });
  const { args, filter } = bindInputs();

  // An aggregate belongs to the innermost query whose columns it reads, which may be an outer one.
  const read = (filter ? [...args, filter] : args).flatMap(columnsRead);
  const ownsSome = ({ namespace, grouping }: Scope) =>
    read.some((id) => namespace.owns(id) || grouping?.computes(id));
  const { grouping, clause } = enclosingScopes(scope).find(ownsSome) ?? scope;
  if (!grouping) {
    const hint = clause === 'WHERE' ? 'Use HAVING to filter groups.' : undefined;
    throw new ShoalError('groupingError', `aggregates are not allowed in ${clause}`, { hint });
  }
  if (read.some((id) => grouping.computes(id))) {
    throw new ShoalError('groupingError', 'aggregates cannot be nested');
  }
  const distinct = call.distinct ?? false;
  let calls = 0;
  const use = { name: call.name, args, distinct, orderBy: [], withinGroup: false };
  return bindAggregate(use, (name, operands, type) => {
    // `avg` is two calls, and a subquery in its inputs cannot define its columns in both.
    const own = calls++ === 0 ? { args, filter } : bindInputs();
    const ownOperands = operands.map((operand) => own.args[args.indexOf(operand)] ?? operand);
    return grouping.define({ name, args: ownOperands, distinct, filter: own.filter }, type);
  });
}
