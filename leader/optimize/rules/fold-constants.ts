import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { evaluateConstant } from '../../codegen/evaluate-constant.ts';
import { isVolatile } from '../../functions/properties.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { operandsOf } from '../../plan/walk-expr.ts';
import { everyExpr, rewriteOperands } from '../rewrite.ts';

/**
 * An operation on literals that is not volatile has one value, computed here by the same generated
 * code that would compute it for each row. If that raises, it stays: no row may ever reach it.
 */
export function foldConstants(plan: Plan): Plan {
  return everyExpr(plan, foldNode);
}

/** For an expression that a later rule has made. */
export function foldExpr(expr: Expr): Expr {
  const isLeaf = expr.kind === 'column' || expr.kind === 'literal';
  return isLeaf ? expr : foldNode(rewriteOperands(expr, foldExpr));
}

function foldNode(expr: Expr): Expr {
  return isConstant(expr) ? fold(expr) : expr;
}

function isConstant(expr: Expr): boolean {
  if ('plan' in expr) return false;
  return operandsOf(expr).every((operand) => operand.kind === 'literal') && !isVolatile(expr);
}

function fold(expr: Expr): Expr {
  try {
    return literal(evaluateConstant(expr), expr.type);
  } catch (error) {
    if (error instanceof ShoalError) return expr;
    throw error;
  }
}
