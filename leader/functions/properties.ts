import type { Expr } from '../plan/expr.ts';
import { operandsOf, someExpr } from '../plan/walk-expr.ts';
import { holds } from './definition.ts';
import { definitionOf } from './registry.ts';

/** Whether some row may make the expression raise an error. A subquery is taken to. */
export function canFail(expr: Expr): boolean {
  return someExpr(expr, failsItself);
}

/** The same, of this node alone. */
export function failsItself(expr: Expr): boolean {
  if (expr.kind === 'subquery' || expr.kind === 'exists') return true;
  if (expr.kind !== 'call' && expr.kind !== 'cast') return false;
  const definition = definitionOf(expr.kind === 'call' ? expr.name : 'cast');
  const args = operandsOf(expr);
  if (definition.isSafeOn?.(args, expr.type)) return false;
  const types = args.map((arg) => arg.type);
  return holds(definition.canFail, types, expr.type);
}

/** Whether two evaluations on one row may differ. It does not look into a subquery's plan. */
export function isVolatile(expr: Expr): boolean {
  return someExpr(
    expr,
    (part) => part.kind === 'call' && definitionOf(part.name).volatile === true,
  );
}

/** Whether this node is NULL whenever one of its operands is. */
export function isStrict(expr: Expr): boolean {
  switch (expr.kind) {
    case 'call':
      return !definitionOf(expr.name).skipsNulls;
    case 'cast':
    case 'not':
      return true;
    case 'compare':
      return expr.op !== 'distinct' && expr.op !== 'notDistinct';
    case 'in':
      return expr.list.length > 0;
    default:
      return false;
  }
}
