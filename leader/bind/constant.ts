import type { Datum } from '../../shared/types/datum.ts';
import { evaluateConstant } from '../codegen/evaluate-constant.ts';
import { widenedValue } from '../functions/coerce.ts';
import { isVolatile } from '../functions/properties.ts';
import type { Expr } from '../plan/expr.ts';
import { someExpr } from '../plan/walk-expr.ts';
import type { Binder } from './binder.ts';

export function isConstant(expr: Expr): boolean {
  if (expr.kind === 'literal') return true;
  const readsRows = ({ kind }: Expr) =>
    kind === 'column' || kind === 'subquery' || kind === 'exists';
  return !someExpr(expr, readsRows) && !isVolatile(expr);
}

/** The value of a constant expression that the plan will hold as data. */
export function constantValue(binder: Binder, expr: Expr): Datum {
  binder.parameters.observeAll(expr);
  // Widening a parameter, like widening a literal, needs no generated code.
  const widened =
    expr.kind === 'cast' && expr.value.kind === 'literal'
      ? widenedValue(expr.value.value, expr.value.type, expr.type)
      : undefined;
  return widened ?? evaluateConstant(expr);
}
