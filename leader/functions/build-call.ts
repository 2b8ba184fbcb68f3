import type { SqlType } from '../../shared/types/sql-type.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';

/** A call whose arguments are typed already. */
export function callOf(
  { name }: { readonly name: string },
  args: readonly Expr[],
  type: SqlType,
): Expr {
  return { kind: 'call', name, args, type };
}

/** NULL unless the condition holds. */
export function onlyIf(when: Expr, result: Expr): Expr {
  const { type } = result;
  return { kind: 'case', branches: [{ when, result }], otherwise: literal(null, type), type };
}
