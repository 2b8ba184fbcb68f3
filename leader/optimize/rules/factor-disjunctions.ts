import { and, conjunctsOf, or } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { exprKey } from '../../plan/expr-key.ts';
import type { Plan } from '../../plan/plan.ts';
import { isHarmless } from '../guards.ts';
import { everyExpr } from '../rewrite.ts';

/**
 * `(a AND b) OR (a AND c)` is `a AND (b OR c)`, in three-valued logic too. Alone, `a` can be pushed
 * down or be a join key. It must be harmless, since it now runs before whatever guarded it.
 */
export function factorDisjunctions(plan: Plan): Plan {
  return everyExpr(plan, (expr) => (expr.kind === 'or' ? factor(expr, expr.args) : expr));
}

function factor(original: Expr, args: readonly Expr[]): Expr {
  if (!args.some((arg) => arg.kind === 'and')) return original;
  const branches = args.map((arg) => conjunctsOf(arg).map((expr) => ({ expr, key: keyOf(expr) })));
  const common = branches[0].filter(
    ({ expr, key }) =>
      branches.every((branch) => branch.some((other) => other.key === key)) && isHarmless(expr),
  );
  if (common.length === 0) return original;
  const keys = new Set(common.map(({ key }) => key));
  const rests = branches.map((branch) => branch.flatMap((it) => (keys.has(it.key) ? [] : it.expr)));
  const factored = common.map(({ expr }) => expr);
  if (rests.some((rest) => rest.length === 0)) return and(factored);
  return and([...factored, or(rests.map(and))]);
}

/** `a = b` and `b = a` are the same condition. */
function keyOf(expr: Expr): string {
  if (expr.kind !== 'compare' || expr.op !== '=') return exprKey(expr);
  return [exprKey(expr.left), exprKey(expr.right)].sort().join('=');
}
