import { decimal, isInteger } from '../../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../../shared/types/widen.ts';
import { castTo } from '../../functions/coerce.ts';
import { bindCall } from '../../functions/registry.ts';
import { conjunctsOf } from '../../plan/build-expr.ts';
import type { Expr, ExprOf } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { bottomUp, rewriteOperands } from '../rewrite.ts';
import { columnsOf } from '../scope.ts';

/**
 * In `a.k = b.k AND a.n = b.n + 1` the sum can overflow, so it would wait behind the first equality
 * and be tested on every pair of rows with one `k`. In a type that holds every such sum it has the
 * same value and cannot fail, and so can be a key too. A lone equality is a key as it is.
 */
export function widenOffsetKeys(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'filter' && node.kind !== 'join') return node;
    const tests = (node.kind === 'filter' ? node.conjuncts : node.conditions).flatMap(conjunctsOf);
    if (tests.filter(isLink).length < 2) return node;
    const widened = tests.map((test) => (isLink(test) ? rewriteOperands(test, widen) : test));
    if (widened.every((test, at) => test === tests[at])) return node;
    return node.kind === 'filter'
      ? { ...node, conjuncts: widened }
      : { ...node, conditions: widened };
  });
}

function isLink(test: Expr): test is ExprOf<'compare'> {
  if (test.kind !== 'compare' || test.op !== '=') return false;
  return columnsOf(test.left).length > 0 && columnsOf(test.right).length > 0;
}

function widen(expr: Expr): Expr {
  if (expr.kind !== 'call' || (expr.name !== '+' && expr.name !== '-')) return expr;
  const isOffset =
    expr.args.length === 2 &&
    expr.args.every((arg) => isInteger(arg.type)) &&
    expr.args.some((arg) => arg.kind === 'literal');
  if (!isOffset) return expr;
  const operands = expr.args.map((arg) => castTo(arg, decimal(wholeDigitsOf(arg.type), 0)));
  return bindCall(expr.name, operands);
}
