import type { Datum } from '../../shared/types/datum.ts';
import { rangeOfType } from '../../shared/types/range.ts';
import { BOOLEAN } from '../../shared/types/sql-type.ts';
import { makeAlike } from '../functions/coerce.ts';
import { or } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { comparison } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { constantValue } from './constant.ts';
import type { Scope } from './scope.ts';

/** The literals become one `in`, whose list is data; each other item is an equality. */
export function bindIn(binder: Binder, syntax: ast.ExpressionOf<'in'>, scope: Scope): Expr {
  const value = () => binder.expression(syntax.value, scope);
  const items = syntax.items.map((item) => binder.expression(item, scope));
  const literals = items.filter((item) => item.kind === 'literal');
  const tests = literals.length > 0 ? [listTest(binder, value(), literals)] : [];
  for (const item of items) {
    if (item.kind !== 'literal') tests.push(comparison('=', value(), item));
  }
  return or(tests);
}

function listTest(binder: Binder, operand: Expr, literals: readonly Expr[]): Expr {
  const trimmed = literals.map((item) => binder.widths.beside(item, operand));
  const [value, ...items] = makeAlike([operand, ...trimmed]);
  // Alike is not the same: an item may lie outside the value's type, and then it matches nothing.
  const range = rangeOfType(value.type);
  const fits = (item: Datum) =>
    !range || typeof item !== 'bigint' || (range.min <= item && item <= range.max);
  const list = items.map((item) => constantValue(binder, item)).filter(fits);
  if (list.length === 0) return comparison('=', value, items[0]);
  return { kind: 'in', value, list, type: BOOLEAN };
}
