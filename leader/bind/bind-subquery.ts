import { BOOLEAN } from '../../shared/types/sql-type.ts';
import { columnRef } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import type { Relation } from './relation.ts';
import type { Scope } from './scope.ts';

export function bindScalarSubquery(binder: Binder, query: ast.Query, scope: Scope): Expr {
  const { plan, output } = bindSubquery(binder, query, 1, scope);
  const result = columnRef(output[0]);
  return { kind: 'subquery', mode: 'scalar', plan, result, type: result.type };
}

export function bindExists(binder: Binder, query: ast.Query, scope: Scope): Expr {
  return { kind: 'exists', plan: binder.query(query, scope).plan, type: BOOLEAN };
}

export function bindSubquery(
  binder: Binder,
  query: ast.Query,
  width: number,
  scope: Scope,
): Relation {
  const relation = binder.query(query, scope);
  const { length } = relation.output;
  if (length === width) return relation;
  const columns = width === 1 ? 'one column' : `${width} columns`;
  throw syntaxError(`this subquery must return ${columns}, not ${length}`, query.offset);
}
