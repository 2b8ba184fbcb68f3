import { BOOLEAN } from '../../shared/types/sql-type.ts';
import { columnRef, not } from '../plan/build-expr.ts';
import { OPPOSITE } from '../plan/comparisons.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import { comparison } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { outputValue, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';

export function bindScalarSubquery(binder: Binder, query: ast.Query, scope: Scope): Expr {
  const { plan, output } = bindOneColumn(binder, query, scope);
  const result = columnRef(output[0]);
  return { kind: 'subquery', mode: 'scalar', plan, result, type: result.type };
}

export function bindExists(binder: Binder, query: ast.Query, scope: Scope): Expr {
  return { kind: 'exists', plan: binder.query(query, scope).plan, type: BOOLEAN };
}

/** `x < ALL (q)` is `NOT (x >= ANY (q))`, with NULLs too. */
export function bindQuantified(
  binder: Binder,
  { op, quantifier, value, query }: ast.ExpressionOf<'quantified'>,
  scope: Scope,
): Expr {
  const left = binder.expression(value, scope);
  const relation = bindOneColumn(binder, query, scope);
  const right = outputValue(relation, 0);
  const result = comparison(quantifier === 'all' ? OPPOSITE[op] : op, left, right);
  const any: Expr = { kind: 'subquery', mode: 'any', plan: relation.plan, result, type: BOOLEAN };
  return quantifier === 'all' ? not(any) : any;
}

function bindOneColumn(binder: Binder, query: ast.Query, scope: Scope): Relation {
  const relation = binder.query(query, scope);
  const { length } = relation.output;
  if (length === 1) return relation;
  throw syntaxError(`this subquery must return one column, not ${length}`, query.offset);
}
