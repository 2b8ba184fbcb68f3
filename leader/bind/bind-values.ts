import { unify } from '../functions/coerce.ts';
import type { Expr } from '../plan/expr.ts';
import type { Plan } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import { MAX_COLUMNS, tooLarge } from '../sql/limits.ts';
import { unionArm } from './bind-union.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import { ONE_ROW, type Relation } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';

export function bindValues(binder: Binder, syntax: ast.Values, outer: Scope): Relation {
  return valuesOf(binder, bindRows(binder, syntax, emptyScope('VALUES', outer)));
}

/** Constant rows are data. Any other row is a projection of its own, in a union with them. */
export function valuesOf(binder: Binder, rows: readonly (readonly Expr[])[]): Relation {
  const newColumns = () =>
    rows[0].map(({ type }, index) => binder.ids.column(`column${index + 1}`, type));
  const columns = newColumns();
  const constant = rows.filter((row) => row.every(isConstant));
  const data = constant.map((row) => row.map((cell) => constantValue(binder, cell)));
  const values: Plan = { kind: 'values', columns, rows: data };
  if (constant.length === rows.length) return { plan: values, output: columns };

  const inputs = rows
    .filter((row) => !row.every(isConstant))
    .map((row) => unionArm(binder, ONE_ROW, row, columns));
  if (data.length > 0) inputs.unshift({ plan: values, columns: columns.map(({ id }) => id) });
  const output = newColumns();
  return { plan: { kind: 'union', columns: output, inputs }, output };
}

/** The length of every row. */
export function widthOf(rows: readonly (readonly { readonly offset: number }[])[]): number {
  const width = rows[0].length;
  if (width > MAX_COLUMNS) throw tooLarge('columns', MAX_COLUMNS);
  const ragged = rows.find((row) => row.length !== width);
  if (ragged) {
    const message = `the rows of VALUES must have the same length, not ${width} and ${ragged.length}`;
    throw syntaxError(message, ragged[0].offset);
  }
  return width;
}

/** With each column cast to one type. */
function bindRows(binder: Binder, { rows }: ast.Values, scope: Scope): Expr[][] {
  const columns = Array.from({ length: widthOf(rows) }, (_, index) => {
    const cells = rows.map((row) => binder.expression(row[index], scope));
    return unify(cells, 'VALUES');
  });
  return rows.map((_, row) => columns.map((cells) => cells[row]));
}
