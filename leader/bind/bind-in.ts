import type { Datum } from '../../shared/types/datum.ts';
import { rangeOfType } from '../../shared/types/range.ts';
import { BOOLEAN } from '../../shared/types/sql-type.ts';
import { makeAlike, unify } from '../functions/coerce.ts';
import { and, columnRef, or } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { bindComparison, itemsOf } from './bind-comparison.ts';
import { comparison } from './bind-predicate.ts';
import { valuesOf } from './bind-values.ts';
import type { Binder } from './binder.ts';
import { constantValue } from './constant.ts';
import type { Scope } from './scope.ts';

/** More rows than this are joined as a table, rather than compared one by one. */
const MAX_COMPARED_ROWS = 32;

/** The literals become one `in`, whose list is data; each other item is an equality. */
export function bindIn(binder: Binder, syntax: ast.ExpressionOf<'in'>, scope: Scope): Expr {
  if (syntax.value.kind === 'row') return bindRowIn(binder, syntax, scope);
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

function bindRowIn(binder: Binder, { value, items }: ast.ExpressionOf<'in'>, scope: Scope): Expr {
  const sought = itemsOf(value);
  const rows = items.map(itemsOf);
  const isFlat = (row: readonly ast.Expression[]) =>
    row.length === sought.length && row.every(({ kind }) => kind !== 'row');
  if (rows.length <= MAX_COMPARED_ROWS || !isFlat(sought) || !rows.every(isFlat)) {
    return or(items.map((item) => bindComparison(binder, '=', value, item, scope)));
  }
  const columns = sought.map((syntax, index) => {
    const operand = binder.expression(syntax, scope);
    const cells = rows.map((row) =>
      binder.widths.beside(binder.expression(row[index], scope), operand),
    );
    return unify([operand, ...cells], 'IN');
  });
  const table = rows.map((_, row) => columns.map((cells) => cells[row + 1]));
  const { plan, output } = valuesOf(binder, table);
  const result = and(
    columns.map(([operand], at) => comparison('=', operand, columnRef(output[at]))),
  );
  return { kind: 'subquery', mode: 'any', plan, result, type: BOOLEAN };
}
