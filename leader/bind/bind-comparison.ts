import { BOOLEAN } from '../../shared/types/sql-type.ts';
import { and, or } from '../plan/build-expr.ts';
import { MIRRORED } from '../plan/comparisons.ts';
import type { Comparison, Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError, unsupported } from '../sql/errors.ts';
import { tooLarge } from '../sql/limits.ts';
import { comparison } from './bind-predicate.ts';
import { bindSubquery } from './bind-subquery.ts';
import type { Binder } from './binder.ts';
import { outputValue } from './relation.ts';
import type { Scope } from './scope.ts';

/** Each adds to the depth of the expression. */
const MAX_ORDERED_ITEMS = 100;

/** Any other value is a row of one. */
export function itemsOf(syntax: ast.Expression): readonly ast.Expression[] {
  return syntax.kind === 'row' ? syntax.items : [syntax];
}

export function bindComparison(
  binder: Binder,
  op: Comparison,
  left: ast.Expression,
  right: ast.Expression,
  scope: Scope,
): Expr {
  if (left.kind === 'subquery' && right.kind === 'row') {
    return bindComparison(binder, MIRRORED[op], right, left, scope);
  }
  if (left.kind === 'row' && right.kind === 'subquery') {
    if (op === 'distinct' || op === 'notDistinct') {
      throw unsupported('IS DISTINCT FROM between a row and a subquery', right.offset);
    }
    const compared = compareWithQuery(binder, op, left, right.query, scope);
    return { kind: 'subquery', mode: 'scalar', ...compared, type: BOOLEAN };
  }
  if (left.kind === 'row' && right.kind === 'row') {
    const [width, other] = [left.items.length, right.items.length];
    if (width !== other) {
      throw syntaxError(`cannot compare rows of ${width} and ${other} values`, right.offset);
    }
    return compareRows(op, width, (each, at) =>
      bindComparison(binder, each, left.items[at], right.items[at], scope),
    );
  }
  const [first, second] = [left, right].map((operand) => binder.expression(operand, scope));
  return comparison(op, binder.widths.beside(first, second), binder.widths.beside(second, first));
}

/** Binds a subquery, and the comparison of a value or a row with one of its rows. */
export function compareWithQuery(
  binder: Binder,
  op: Comparison,
  value: ast.Expression,
  query: ast.Query,
  scope: Scope,
) {
  const items = itemsOf(value);
  const relation = bindSubquery(binder, query, items.length, scope);
  const result = compareRows(op, items.length, (each, at) =>
    comparison(each, binder.expression(items[at], scope), outputValue(relation, at)),
  );
  return { plan: relation.plan, result };
}

/** `pair` binds anew the comparison of the two rows' items at one place. */
function compareRows(
  op: Comparison,
  width: number,
  pair: (op: Comparison, at: number) => Expr,
): Expr {
  const pairs = () => Array.from({ length: width }, (_, at) => pair(op, at));
  if (op === '=' || op === 'notDistinct') return and(pairs());
  if (op === '<>' || op === 'distinct') return or(pairs());
  if (width > MAX_ORDERED_ITEMS)
    throw tooLarge(`values in rows compared by ${op}`, MAX_ORDERED_ITEMS);

  // The first pair that is not equal decides. Said this way, its bound can prune a scan.
  const [strict, loose] =
    op === '<' || op === '<=' ? (['<', '<='] as const) : (['>', '>='] as const);
  const from = (at: number): Expr =>
    at === width - 1 ? pair(op, at) : and([pair(loose, at), or([pair(strict, at), from(at + 1)])]);
  return from(0);
}
