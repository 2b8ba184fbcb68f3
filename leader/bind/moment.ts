import { TIMESTAMPTZ } from '../../shared/types/sql-type.ts';
import { castTo } from '../functions/coerce.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import { emptyScope } from './scope.ts';

/** A constant TIMESTAMPTZ in a clause, as milliseconds. Undefined if it is NULL. */
export function bindMomentMs(
  binder: Binder,
  syntax: ast.Expression,
  clause: string,
): number | undefined {
  const expr = binder.expression(syntax, emptyScope(clause));
  if (!isConstant(expr)) throw unsupported('a moment that is not a constant', syntax.offset);
  const micros = constantValue(binder, castTo(expr, TIMESTAMPTZ));
  return typeof micros === 'bigint' ? Number(micros / 1000n) : undefined;
}
