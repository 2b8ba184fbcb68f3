import type { ColumnId, Expr } from '../plan/expr.ts';
import { operandsOf, substitute } from '../plan/walk-expr.ts';
import { memoised } from './scope.ts';

/** Each projection in a stack could otherwise double an expression. */
const MAX_GROWTH = 200;

const sizeOf: (expr: Expr) => number = memoised((expr: Expr) =>
  operandsOf(expr).reduce((size, operand) => size + sizeOf(operand), 1),
);

/** Whether putting the definitions in place of their columns leaves `expr` of a sensible size. */
export function staysSmall(expr: Expr, definitions: ReadonlyMap<ColumnId, Expr>): boolean {
  return sizeOf(substitute(expr, definitions)) - sizeOf(expr) <= MAX_GROWTH;
}
