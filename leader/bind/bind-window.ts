import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { type Frame, WHOLE_PARTITION } from '../../shared/task/window-spec.ts';
import {
  type AggregateUse,
  aggregateNames,
  bindAggregate,
  isAggregate,
} from '../functions/aggregates.ts';
import { onlyIf } from '../functions/build-call.ts';
import { noOverload } from '../functions/overloads.ts';
import { listType } from '../functions/scalar/constructors.ts';
import { TRUE } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type { OrderKey } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import {
  aggregateModifier,
  bindSortKeys,
  bindUse,
  copyableUse,
  operandsOfUse,
} from './bind-aggregate.ts';
import { bindFrame } from './bind-frame.ts';
import type { Binder } from './binder.ts';
import type { Scope } from './scope.ts';
import { columnsRead } from './walk-nested.ts';
import { type Over, WINDOW_FUNCTIONS } from './window-functions.ts';
import type { Arrangement, Windows } from './windows.ts';

type WindowScope = Scope & { readonly windows: Windows };

interface BoundWindow {
  readonly arrangement: Arrangement;
  readonly frame: Frame;
}

export function bindWindowCall(
  binder: Binder,
  call: ast.Call,
  spec: ast.WindowSpec,
  scope: Scope,
): Expr {
  if (!allowsWindows(scope)) {
    const hint = ['WHERE', 'HAVING'].includes(scope.clause)
      ? 'Use QUALIFY to filter by them.'
      : undefined;
    const message = `window functions are not allowed in ${scope.clause}`;
    throw new ShoalError('windowingError', message, { hint });
  }
  const { windows } = scope;
  const known = windows.bound.get(call);
  if (known) return known;
  const window = bindWindow(binder, windows.named.resolve(spec), scope);
  const isOwn = WINDOW_FUNCTIONS.has(call.name) || !isAggregate(call.name);
  const expr = (isOwn ? bindWindowFunction : bindWindowAggregate)(binder, call, window, scope);
  windows.bound.set(call, expr);
  return expr;
}

function allowsWindows(scope: Scope): scope is WindowScope {
  return scope.windows !== undefined;
}

function bindWindow(binder: Binder, spec: ast.WindowSpec, scope: WindowScope): BoundWindow {
  const { windows } = scope;
  const bindKey = (syntax: ast.Expression) => {
    const key = windows.keys.get(syntax) ?? bindOperand(binder, syntax, scope);
    windows.keys.set(syntax, key);
    return key;
  };
  const partition = spec.partitionBy.map(bindKey).filter(({ kind }) => kind !== 'literal');
  const partitionBy = [...new Set(partition.map((key) => windows.operand(key)))].sort(
    (a, b) => a - b,
  );
  const order = bindSortKeys(spec.orderBy, spec.offset, bindKey);
  const orderBy = new Map<number, OrderKey>();
  for (const { expr, descending, nullsFirst } of order) {
    const column = windows.operand(expr);
    if (!orderBy.has(column)) orderBy.set(column, { column, descending, nullsFirst });
  }
  return {
    arrangement: { partitionBy, orderBy: [...orderBy.values()] },
    frame: bindFrame(binder, spec, order, scope, (expr) => windows.operand(expr)),
  };
}

function bindOperand(binder: Binder, syntax: ast.Expression, scope: WindowScope): Expr {
  const expr = binder.expression(syntax, scope);
  checkOperand(expr, scope, syntax.offset);
  return scope.windows.precomputed.copyable(expr);
}

function checkOperand(expr: Expr, { windows, expansions }: WindowScope, offset: number): void {
  const read = columnsRead(expr);
  if (read.some((id) => windows.computes(id))) {
    const hint = 'Compute the inner one in a subquery.';
    throw new ShoalError('windowingError', 'window functions cannot be nested', { offset, hint });
  }
  if (read.some((id) => expansions?.computes(id))) {
    throw unsupported('UNNEST or a series inside a window function', offset, 'Move it to FROM.');
  }
}

function bindWindowFunction(
  binder: Binder,
  call: ast.Call,
  window: BoundWindow,
  scope: WindowScope,
): Expr {
  const { name, ignoreNulls = false } = call;
  const { windows } = scope;
  const definition = WINDOW_FUNCTIONS.get(name);
  if (!definition) {
    const hint = didYouMean(name, [...WINDOW_FUNCTIONS.keys(), ...aggregateNames()]);
    const message = `${name} is no window function or aggregate: it takes no OVER`;
    throw new ShoalError('wrongObjectType', message, { hint });
  }
  const modifier =
    aggregateModifier(call) || (ignoreNulls && !definition.canIgnoreNulls && 'IGNORE NULLS');
  if (modifier) throw unsupported(`${modifier} in ${name}`, call.offset);

  const args = call.args.map((arg) => bindOperand(binder, arg, scope));
  const over: Over = {
    frame: window.frame,
    ignoreNulls,
    operand: (expr) => windows.operand(expr),
    define: (defined, type) => windows.define(window.arrangement, defined, type),
    total: (aggregate, value) => {
      const use = {
        name: aggregate,
        args: [value],
        distinct: false,
        orderBy: [],
        withinGroup: false,
      };
      return aggregateOver(windows, { ...window, frame: WHOLE_PARTITION }, use);
    },
  };
  const [fewest, most] = definition.arity;
  const bound = fewest <= args.length && args.length <= most && definition.bind(args, over);
  if (bound) return bound;
  throw noOverload(name, args);
}

function bindWindowAggregate(
  binder: Binder,
  call: ast.Call,
  window: BoundWindow,
  scope: WindowScope,
): Expr {
  const written = bindUse(binder, call, scope);
  for (const input of operandsOfUse(written)) checkOperand(input, scope, call.offset);
  const { filter, ...use } = copyableUse(written, scope.windows.precomputed);
  return aggregateOver(scope.windows, window, use, filter);
}

function aggregateOver(
  windows: Windows,
  { arrangement, frame }: BoundWindow,
  use: AggregateUse,
  filter?: Expr,
): Expr {
  const isWhole = frame.start.by === 'unbounded' && frame.end.by === 'unbounded';
  // Every primitive skips NULL, so a row that fails the filter gives it one.
  const filtered = (arg: Expr) => (filter ? onlyIf(filter, arg) : arg);
  const findRanked: AggregateUse['findRanked'] = ({ name, value, fractions, descending }) => {
    // One list serves a whole partition, and `rank-percentiles` keeps it short.
    if (isWhole && !use.distinct && (!fractions || columnsRead(fractions).length === 0))
      return undefined;
    const operands = {
      value: windows.operand(filtered(value)),
      ...(fractions && { fractions: windows.operand(fractions) }),
    };
    const call = { name, ...operands, descending, distinct: use.distinct, frame };
    return windows.define(arrangement, call, listType(value.type));
  };
  let collectsOnce = false;
  const finished = bindAggregate(
    { ...use, findRanked },
    (name, args, type, distinct = use.distinct) => {
      assert(name !== 'sum_of_counts' && name !== 'concat_lists', `${name} has no window form`);
      const given = (filter && args.length === 0 ? [TRUE] : args).map(filtered);
      const [value, distinctBy] = given.map((arg) => windows.operand(arg));
      const once = isWhole && name === 'collect';
      collectsOnce ||= once;
      const operands = {
        ...(given.length > 0 && { value }),
        ...(given.length > 1 && { distinctBy }),
      };
      return windows.define(
        arrangement,
        { name, ...operands, distinct, frame, ...(once && { once }) },
        type,
      );
    },
  );
  // A list would otherwise be made and finished again for each of its rows.
  return collectsOnce ? windows.spread(arrangement, finished) : finished;
}
