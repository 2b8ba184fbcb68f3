import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { aggregateNames, isAggregate } from '../functions/aggregates.ts';
import { castTo, isUntyped, unify } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { bindDecode } from '../functions/scalar/conditionals.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { aggregateModifier, bindAggregateCall, bindGroupingCall } from './bind-aggregate.ts';
import { comparison } from './bind-predicate.ts';
import { bindExpansion, SET_FUNCTIONS } from './bind-unnest.ts';
import { bindWindowCall } from './bind-window.ts';
import type { Binder } from './binder.ts';
import { bindCatalogFunction, isCatalogFunction } from './catalog-functions.ts';
import { isDraw } from './draws.ts';
import { shown } from './look-up.ts';
import type { Scope } from './scope.ts';
import { bindSettingCall } from './setting-functions.ts';
import { STATEMENT_FUNCTIONS, today } from './statement-functions.ts';
import { WINDOW_FUNCTIONS } from './window-functions.ts';

/** These turn a value of any type into its text. */
const TAKE_ANY_TEXT = new Set(['concat', 'concat_ws', 'format', 'quote_literal']);

export function bindFunction(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const { name, over } = call;
  if (over) return bindWindowCall(binder, call, over, scope);
  if (isAggregate(name)) return bindAggregateCall(binder, call, scope);
  if (WINDOW_FUNCTIONS.has(name)) {
    throw new ShoalError('wrongObjectType', `window function ${name} needs an OVER clause`);
  }
  const expr = bindOtherCall(binder, call, scope);
  const modifier =
    aggregateModifier(call) || (call.star && '*') || (call.ignoreNulls && 'IGNORE NULLS');
  if (!modifier) return expr;
  throw new ShoalError('wrongObjectType', `${name} is no aggregate: it takes no ${modifier}`);
}

function bindOtherCall(binder: Binder, call: ast.Call, scope: Scope): Expr {
  if (call.name === 'grouping' || call.name === 'grouping_id') {
    return bindGroupingCall(binder, call, scope);
  }
  if (call.name === 'decode' && call.args.length > 2) {
    const [subject, ...rest] = call.args;
    const bind = (arg: ast.Expression) => binder.expression(arg, scope);
    return bindDecode(() => bind(subject), rest.map(bind));
  }
  const expands =
    SET_FUNCTIONS.includes(call.name) || (call.name === 'generate_series' && scope.expansions);
  return (expands ? bindExpansion : bindScalarCall)(binder, call, scope);
}

function bindScalarCall(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const args = call.args.map((arg) => binder.expression(arg, scope));
  if (call.name === 'age' && args.length === 1) args.unshift(today(binder.catalog.facts));
  const setting = bindSettingCall(binder, call, args);
  if (setting) return setting;
  if (isCatalogFunction(call.name)) return bindCatalogFunction(binder, call.name, args);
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
  const operands = TAKE_ANY_TEXT.has(call.name) ? args.map((arg) => shown(binder, arg)) : args;
  const expr = bindCall(call.name, operands, [...aggregateNames(), ...WINDOW_FUNCTIONS.keys()]);
  return isDraw(expr) ? binder.draws.canonical(call, scope, expr) : expr;
}

/** `copy` is `value` bound again. */
function nullIf(value: Expr, other: Expr, copy: Expr): Expr {
  const otherwise = isUntyped(copy) ? unify([copy, other], 'NULLIF')[0] : copy;
  const { type } = otherwise;
  const when = comparison('=', castTo(value, type), other);
  return { kind: 'case', branches: [{ when, result: literal(null, type) }], otherwise, type };
}
