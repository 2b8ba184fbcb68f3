import type { Expr } from '../plan/expr.ts';
import type { Plan } from '../plan/plan.ts';
import { mapOperands, operandsOf } from '../plan/walk-expr.ts';
import { exprsOf, inputsOf, mapExprs, mapInputs } from '../plan/walk-plan.ts';

type Change<T> = (node: T) => T;

/** Gives back the same node when no part changed, so that what is memoised about it still holds. */
function keepingIdentity<Node, Part>(
  partsOf: (node: Node) => readonly Part[],
  map: (node: Node, change: Change<Part>) => Node,
) {
  return (node: Node, change: Change<Part>): Node => {
    const parts = partsOf(node);
    for (let first = 0; first < parts.length; first++) {
      const changed = change(parts[first]);
      if (changed === parts[first]) continue;
      let at = -1;
      return map(node, (part) => (++at < first ? part : at === first ? changed : change(part)));
    }
    return node;
  };
}

export const rewriteInputs = keepingIdentity<Plan, Plan>(inputsOf, mapInputs);
const rewriteExprs = keepingIdentity<Plan, Expr>(exprsOf, mapExprs);
export const rewriteOperands = keepingIdentity<Expr, Expr>(operandsOf, mapOperands);

export function bottomUp(plan: Plan, change: Change<Plan>): Plan {
  const visit = (node: Plan): Plan => change(rewriteInputs(node, visit));
  return visit(plan);
}

export function topDown(plan: Plan, change: Change<Plan>): Plan {
  const visit = (node: Plan): Plan => rewriteInputs(change(node), visit);
  return visit(plan);
}

/** Offers `change` every expression that has operands, inner ones first, in subqueries too. */
export function everyExpr(plan: Plan, change: Change<Expr>): Plan {
  const visitPlan = (node: Plan): Plan => rewriteExprs(rewriteInputs(node, visitPlan), visit);
  const visit = (expr: Expr): Expr => {
    if (expr.kind === 'column' || expr.kind === 'literal') return expr;
    const inner = 'plan' in expr ? { ...expr, plan: visitPlan(expr.plan) } : expr;
    return change(rewriteOperands(inner, visit));
  };
  return visitPlan(plan);
}
