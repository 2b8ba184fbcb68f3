import { sameType } from '../../../shared/types/sql-type.ts';
import { and, FALSE, not, or, TRUE } from '../../plan/build-expr.ts';
import { MIRRORED, OPPOSITE } from '../../plan/comparisons.ts';
import type { Expr, ExprOf } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { everyExpr } from '../rewrite.ts';

/**
 * Brings conditions to the form that later rules look for: AND and OR flat and free of TRUE and
 * FALSE, NOT as far in as it goes, literals on the right. All are laws of three-valued logic, and
 * operands keep their order, so each still guards those after it.
 */
export function simplifyBooleans(plan: Plan): Plan {
  return everyExpr(plan, simplify);
}

function simplify(expr: Expr): Expr {
  switch (expr.kind) {
    case 'and':
    case 'or':
      return connect(expr.kind, expr.args);
    case 'not':
      return negate(expr.value);
    case 'compare':
      if (expr.left.kind !== 'literal' || expr.right.kind === 'literal') return expr;
      return { ...expr, op: MIRRORED[expr.op], left: expr.right, right: expr.left };
    case 'case':
      return dropDeadBranches(expr);
    default:
      return expr;
  }
}

function is(expr: Expr, value: boolean): boolean {
  return expr.kind === 'literal' && expr.value === BigInt(value);
}

function connect(kind: 'and' | 'or', operands: readonly Expr[]): Expr {
  const decisive = kind === 'or';
  const args = operands.flatMap((arg) => (arg.kind === kind ? arg.args : [arg]));
  if (args.some((arg) => is(arg, decisive))) return decisive ? TRUE : FALSE;
  const rest = args.filter((arg) => !is(arg, !decisive));
  return decisive ? or(rest) : and(rest);
}

function negate(expr: Expr): Expr {
  if (expr.kind === 'not') return expr.value;
  if (expr.kind === 'compare') return { ...expr, op: OPPOSITE[expr.op] };
  if (expr.kind === 'and') return connect('or', expr.args.map(negate));
  if (expr.kind === 'or') return connect('and', expr.args.map(negate));
  return not(expr);
}

function dropDeadBranches(expr: ExprOf<'case'>): Expr {
  if (!expr.branches.some(({ when }) => when.kind === 'literal')) return expr;
  const sure = expr.branches.findIndex(({ when }) => is(when, true));
  const otherwise = sure < 0 ? expr.otherwise : expr.branches[sure].result;
  const branches = expr.branches
    .slice(0, sure < 0 ? undefined : sure)
    .filter(({ when }) => when.kind !== 'literal');
  if (branches.length > 0) return { ...expr, branches, otherwise };
  return sameType(otherwise.type, expr.type) ? otherwise : expr;
}
