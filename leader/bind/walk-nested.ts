import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Plan } from '../plan/plan.ts';
import { operandsOf } from '../plan/walk-expr.ts';
import { exprsOf, inputsOf, outputOf } from '../plan/walk-plan.ts';

/** Unlike the traversals of `plan/`, these go on into subqueries. */
export interface Visitor {
  plan?(plan: Plan): void;
  expr?(expr: Expr): void;
}

export function visitPlan(plan: Plan, visitor: Visitor): void {
  visitor.plan?.(plan);
  for (const expr of exprsOf(plan)) visitExpr(expr, visitor);
  for (const input of inputsOf(plan)) visitPlan(input, visitor);
}

export function visitExpr(expr: Expr, visitor: Visitor): void {
  visitor.expr?.(expr);
  if (expr.kind === 'subquery' || expr.kind === 'exists') visitPlan(expr.plan, visitor);
  for (const operand of operandsOf(expr)) visitExpr(operand, visitor);
}

/** The columns that an expression reads, itself or through its subqueries. */
export function columnsRead(expr: Expr): ColumnId[] {
  const ids: ColumnId[] = [];
  visitExpr(expr, { expr: (part) => part.kind === 'column' && ids.push(part.id) });
  return ids;
}

export function isCorrelated(plan: Plan): boolean {
  const read: ColumnId[] = [];
  const defined = new Set<ColumnId>();
  visitPlan(plan, {
    expr: (expr) => expr.kind === 'column' && read.push(expr.id),
    plan: (node) => {
      if (node.kind !== 'join') for (const { id } of outputOf(node)) defined.add(id);
    },
  });
  return read.some((id) => !defined.has(id));
}

/** Whether the plan is part of a recursion's step. */
export function readsLastRows(plan: Plan): boolean {
  const own = new Set<number>();
  let reads = false;
  visitPlan(plan, {
    plan: (node) => {
      if (node.kind === 'recursive') own.add(node.id);
      reads ||= node.kind === 'lastRows' && !own.has(node.id);
    },
  });
  return reads;
}
