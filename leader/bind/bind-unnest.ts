import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { castTo, isUntyped } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import { constantSeries, typeSeries } from './bind-series.ts';
import type { Binder } from './binder.ts';
import { isConstant } from './constant.ts';
import { ONE_ROW, type Relation } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';
import { elementOf, unnested } from './unnest-plan.ts';

/** `unnest`, `generate_series` or `range` in FROM. `outer` has the tables to its left. */
export function bindRowFunction(binder: Binder, call: ast.TableFunction, outer: Scope): Relation {
  const { name, options, withOrdinality } = call;
  if (options.length > 0 || call.args.length === 0) {
    const message =
      options.length > 0 ? `has no option "${options[0].name.text}"` : 'needs an argument';
    throw new ShoalError('undefinedFunction', `${name} ${message}`);
  }
  const scope = emptyScope(name, outer);
  const args = call.args.map((arg) => binder.expression(arg, scope));
  const series = name === 'unnest' ? undefined : typeSeries(name, args);
  if (series?.every(isConstant) && !withOrdinality) return constantSeries(binder, name, series);

  const lists = series ? [bindCall(name, series)] : args.map(asList);
  const expansions = lists.map((list) => ({ list, element: elementOf(binder, list, name) }));
  const plan = unnested(binder, ONE_ROW, expansions);
  const elements = expansions.map(({ element }) => element);
  return { plan, output: withOrdinality ? [...elements, plan.ordinal] : elements };
}

/** `unnest` or `generate_series` in a select list. */
export function bindExpansion(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const { expansions, clause } = scope;
  if (!expansions) {
    throw unsupported(`UNNEST in ${clause}`, call.offset, 'Move it to FROM, or into a subquery.');
  }
  const expr =
    expansions.bound.get(call) ?? expansions.define(bindList(binder, call, scope), call.name);
  expansions.bound.set(call, expr);
  return expr;
}

function bindList(binder: Binder, { name, args, offset }: ast.Call, scope: Scope): Expr {
  if (name === 'generate_series') {
    const bound = args.map((arg) => binder.expression(arg, scope));
    return bindCall(name, typeSeries(name, bound));
  }
  if (args.length !== 1) {
    throw new ShoalError('undefinedFunction', 'outside FROM, unnest takes one list');
  }
  // To DuckDB a series is a list, which its users then unnest.
  const [arg] = args;
  if (arg.kind === 'call' && arg.name === 'generate_series') return bindList(binder, arg, scope);
  const list = asList(binder.expression(arg, scope));
  if (list.type.kind === 'struct') throw unsupported('UNNEST of a struct', offset);
  return list;
}

function asList(expr: Expr): Expr {
  const isNull = isUntyped(expr) && expr.value === null;
  return isNull ? castTo(expr, { kind: 'list', element: expr.type }) : expr;
}
