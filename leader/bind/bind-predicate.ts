import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BOOLEAN, typeName } from '../../shared/types/sql-type.ts';
import { castTo, isUntyped, makeAlike } from '../functions/coerce.ts';
import { compare } from '../plan/build-expr.ts';
import type { Comparison, Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { placed } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import type { Scope } from './scope.ts';

/** Binds what must be a BOOLEAN, as the argument of `keyword`. */
export function bindPredicate(
  binder: Binder,
  syntax: ast.Expression,
  scope: Scope,
  keyword = scope.clause,
): Expr {
  const expr = binder.expression(syntax, scope);
  try {
    if (expr.type.kind === 'boolean' || isUntyped(expr)) return castTo(expr, BOOLEAN);
    const found = typeName(expr.type);
    const message = `the argument of ${keyword.toUpperCase()} must be BOOLEAN, not ${found}`;
    throw new ShoalError('datatypeMismatch', message);
  } catch (error) {
    throw placed(error, syntax.offset);
  }
}

export function comparison(op: Comparison, left: Expr, right: Expr): Expr {
  const [first, second] = makeAlike([left, right]);
  return compare(op, first, second);
}
