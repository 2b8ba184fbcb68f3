import { isVolatile } from '../../functions/properties.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { nodeKey } from '../../plan/expr-key.ts';
import type { Aggregate, Ids, Plan, Project, Projection } from '../../plan/plan.ts';
import { operandsOf } from '../../plan/walk-expr.ts';
import { exprsOf, mapExprs } from '../../plan/walk-plan.ts';
import { extend, newItem } from '../build-plan.ts';
import { rewriteOperands, topDown } from '../rewrite.ts';

/**
 * What a projection or aggregate would compute twice is computed once, in a projection below. One
 * of its uses must run on every row anyway, so nothing leaves a CASE branch or passes a guard.
 */
export function hoistCommonSubexpressions(plan: Plan, ids: Ids): Plan {
  return topDown(plan, (node) =>
    node.kind === 'project' || node.kind === 'aggregate' ? hoist(node, ids) : node,
  );
}

function hoist(plan: Project | Aggregate, ids: Ids): Plan {
  const exprs = exprsOf(plan).filter((expr) => !isLeaf(expr));
  if (exprs.length === 0) return plan;
  const numberOf = valueNumbering();

  const uses = new Map<number, number>();
  const count = (expr: Expr): void => {
    if (isLeaf(expr)) return;
    const before = uses.get(numberOf(expr)) ?? 0;
    uses.set(numberOf(expr), before + 1);
    if (before === 0) operandsOf(expr).forEach(count);
  };
  exprs.forEach(count);

  const common = new Map<number, Projection>();
  const choose = (expr: Expr): void => {
    if (isLeaf(expr) || common.has(numberOf(expr))) return;
    if (uses.get(numberOf(expr)) === 1 || isVolatile(expr)) unconditional(expr).forEach(choose);
    else common.set(numberOf(expr), newItem('common', expr, ids));
  };
  evaluatedOnEveryRow(plan).forEach(choose);
  if (common.size === 0) return plan;

  const replace = (expr: Expr): Expr => {
    const item = common.get(numberOf(expr));
    return item ? columnRef(item.column) : rewriteOperands(expr, replace);
  };
  return mapExprs({ ...plan, input: extend(plan.input, [...common.values()]) }, replace);
}

function isLeaf({ kind }: Expr): boolean {
  return kind === 'column' || kind === 'literal';
}

/**
 * Numbers expressions, equal ones alike. Two literals written apart count as different whatever
 * their values, or the next run, with other values, would have another plan and compile again.
 */
function valueNumbering(): (expr: Expr) => number {
  const numbers = new Map<object | string, number>();
  const intern = (key: object | string) => {
    const number = numbers.get(key) ?? numbers.size;
    numbers.set(key, number);
    return number;
  };
  const numberOf = (expr: Expr): number => {
    if (expr.kind === 'literal' && expr.parameter === undefined) return intern(expr);
    let number = numbers.get(expr);
    if (number === undefined) {
      const node = expr.kind === 'in' ? `in ${intern(expr.list)}` : nodeKey(expr);
      number = intern(`${node}(${operandsOf(expr).map(numberOf).join()})`);
      numbers.set(expr, number);
    }
    return number;
  };
  return numberOf;
}

function evaluatedOnEveryRow(plan: Project | Aggregate): Expr[] {
  if (plan.kind === 'project') return plan.items.map(({ expr }) => expr);
  const ofCalls = plan.calls.flatMap((call) => call.filter ?? call.args);
  return [...plan.keys.map(({ expr }) => expr), ...ofCalls];
}

/** The operands that run whenever the expression does. */
function unconditional(expr: Expr): readonly Expr[] {
  const lazy = ['case', 'coalesce', 'and', 'or'].includes(expr.kind);
  return operandsOf(expr).slice(0, lazy ? 1 : undefined);
}
