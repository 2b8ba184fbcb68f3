import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { VARCHAR } from '../../shared/types/sql-type.ts';
import { castTo, isUntyped } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { listOf, listType, structOf } from '../functions/scalar/constructors.ts';
import type { Expr } from '../plan/expr.ts';
import { REGCLASS } from '../postgres/alias-types.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import { RESERVED } from '../sql/keywords.ts';
import { positions, subscripts } from './array-bounds.ts';
import { constantSeries, typeSeries } from './bind-series.ts';
import type { Binder } from './binder.ts';
import { isConstant } from './constant.ts';
import { ONE_ROW, type Relation } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';
import { elementOf, unnested } from './unnest-plan.ts';

/** An element, and its position. */
const EXPANDED_FIELDS = ['x', 'n'];

/** Those that give several rows wherever they stand. */
export const SET_FUNCTIONS = [
  'unnest',
  '_pg_expandarray',
  'generate_subscripts',
  'pg_partition_ancestors',
];

/** One of those, `generate_series` or `range` in FROM. `outer` has the tables to its left. */
export function bindRowFunction(binder: Binder, call: ast.TableFunction, outer: Scope): Relation {
  const { name, options, withOrdinality } = call;
  if (options.length > 0 || call.args.length === 0) {
    const message =
      options.length > 0 ? `has no option "${options[0].name.text}"` : 'needs an argument';
    throw new ShoalError('undefinedFunction', `${name} ${message}`);
  }
  const scope = emptyScope(name, outer);
  const args = call.args.map((arg) => binder.expression(arg, scope));
  const series = SET_FUNCTIONS.includes(name) ? undefined : typeSeries(name, args);
  if (series?.every(isConstant) && !withOrdinality) return constantSeries(binder, name, series);

  const lists = series ? [bindCall(name, series)] : listsOf(name, args);
  const names = name === '_pg_expandarray' ? EXPANDED_FIELDS : [];
  const expansions = lists.map((list, at) => ({
    list,
    element: elementOf(binder, list, names[at] ?? name),
  }));
  const plan = unnested(binder, ONE_ROW, expansions);
  const elements = expansions.map(({ element }) => element);
  return { plan, output: withOrdinality ? [...elements, plan.ordinal] : elements };
}

/** A set function or `generate_series` in a select list. */
export function bindExpansion(binder: Binder, call: ast.Call, scope: Scope): Expr {
  const { expansions, clause } = scope;
  if (!expansions) {
    throw unsupported(`UNNEST in ${clause}`, call.offset, 'Move it to FROM, or into a subquery.');
  }
  const define = () => {
    const { name, args } = call;
    const lists =
      name === 'unnest' || name === 'generate_series'
        ? [bindList(binder, call, scope)]
        : listsOf(
            name,
            args.map((arg) => binder.expression(arg, scope)),
          );
    const elements = lists.map((list) => expansions.define(list, name));
    return name === '_pg_expandarray' ? structOf(EXPANDED_FIELDS, elements) : elements[0];
  };
  const expr = expansions.bound.get(call) ?? define();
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

/** The lists whose elements, side by side, are a set function's rows. */
function listsOf(name: string, args: readonly Expr[]): Expr[] {
  if (name === 'unnest') return args.map(asList);
  const count = name === 'generate_subscripts' ? 2 : 1;
  if (args.length !== count) {
    throw new ShoalError(
      'undefinedFunction',
      `${name} takes ${count === 1 ? 'one argument' : 'two arguments'}`,
    );
  }
  if (name === 'generate_subscripts') return [subscripts(args[0], args[1])];
  if (name === '_pg_expandarray') return [args[0], positions(args[0])];
  // No table is a partition of another.
  return [castTo(listOf([]), listType(REGCLASS))];
}

/** `pg_get_keywords()`, of which Shoal has only the reserved to tell. */
export function keywordRows({ ids }: Binder): Relation {
  const columns = ['word', 'catcode'].map((name) => ids.column(name, VARCHAR));
  const rows = [...RESERVED].map((word) => [word, 'R']);
  return { plan: { kind: 'values', columns, rows }, output: columns };
}

function asList(expr: Expr): Expr {
  const isNull = isUntyped(expr) && expr.value === null;
  return isNull ? castTo(expr, { kind: 'list', element: expr.type }) : expr;
}
