import type { Column, Expr } from './expr.ts';
import type { Join, Plan } from './plan.ts';

/** The one generic traversal of plans. It does not enter subqueries. */
export function mapInputs(plan: Plan, change: (input: Plan) => Plan): Plan {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'shared':
    case 'lastRows':
      return plan;
    case 'filter':
    case 'project':
    case 'aggregate':
    case 'sort':
    case 'limit':
    case 'window':
    case 'unnest':
      return { ...plan, input: change(plan.input) };
    case 'join':
      return { ...plan, left: change(plan.left), right: change(plan.right) };
    case 'union':
      return { ...plan, inputs: plan.inputs.map((arm) => ({ ...arm, plan: change(arm.plan) })) };
    case 'recursive':
      return {
        ...plan,
        anchor: { ...plan.anchor, plan: change(plan.anchor.plan) },
        step: { ...plan.step, plan: change(plan.step.plan) },
      };
    case 'share':
      return { ...plan, definition: change(plan.definition), body: change(plan.body) };
  }
}

/** In the order in which `mapInputs` visits them. Planning asks often, so it copies no node. */
export function inputsOf(plan: Plan): Plan[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'shared':
    case 'lastRows':
      return [];
    case 'filter':
    case 'project':
    case 'aggregate':
    case 'sort':
    case 'limit':
    case 'window':
    case 'unnest':
      return [plan.input];
    case 'join':
      return [plan.left, plan.right];
    case 'union':
      return plan.inputs.map((arm) => arm.plan);
    case 'recursive':
      return [plan.anchor.plan, plan.step.plan];
    case 'share':
      return [plan.definition, plan.body];
  }
}

/** Rewrites the expressions of one node, not those of its inputs. */
export function mapExprs(plan: Plan, change: (expr: Expr) => Expr): Plan {
  const all = (exprs: readonly Expr[]) => exprs.map((expr) => change(expr));
  switch (plan.kind) {
    case 'filter':
      return { ...plan, conjuncts: all(plan.conjuncts) };
    case 'project':
      return { ...plan, items: plan.items.map((item) => ({ ...item, expr: change(item.expr) })) };
    case 'join':
      return {
        ...plan,
        keys: plan.keys.map((key) => ({
          ...key,
          left: change(key.left),
          right: change(key.right),
        })),
        conditions: all(plan.conditions),
      };
    case 'aggregate':
      return {
        ...plan,
        keys: plan.keys.map((key) => ({ ...key, expr: change(key.expr) })),
        calls: plan.calls.map((call) => ({
          ...call,
          args: all(call.args),
          filter: call.filter && change(call.filter),
        })),
      };
    case 'scan':
    case 'values':
    case 'sort':
    case 'limit':
    case 'window':
    case 'unnest':
    case 'union':
    case 'recursive':
    case 'lastRows':
    case 'share':
    case 'shared':
      return plan;
  }
}

export function exprsOf(plan: Plan): readonly Expr[] {
  if (plan.kind === 'filter') return plan.conjuncts;
  if (plan.kind === 'project') return plan.items.map((item) => item.expr);
  const exprs: Expr[] = [];
  mapExprs(plan, (expr) => {
    exprs.push(expr);
    return expr;
  });
  return exprs;
}

export function outputOf(plan: Plan): readonly Column[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'union':
    case 'shared':
    case 'recursive':
    case 'lastRows':
      return plan.columns;
    case 'filter':
    case 'sort':
    case 'limit':
      return outputOf(plan.input);
    case 'project':
      return plan.items.map((item) => item.column);
    case 'aggregate':
      return [...plan.keys, ...plan.calls].map((item) => item.column);
    case 'window':
      return [...outputOf(plan.input), ...plan.calls.map((call) => call.column)];
    case 'unnest':
      return [...outputOf(plan.input), ...plan.lists.map((each) => each.element), plan.ordinal];
    case 'join':
      return joinOutput(plan, outputOf(plan.left), outputOf(plan.right));
    case 'share':
      return outputOf(plan.body);
  }
}

export function joinOutput(
  join: Pick<Join, 'type' | 'mark'>,
  left: readonly Column[],
  right: readonly Column[],
): readonly Column[] {
  switch (join.type) {
    case 'semi':
    case 'anti':
    case 'mark':
      return join.mark ? [...left, join.mark] : left;
    case 'rightSemi':
    case 'rightAnti':
      return right;
    case 'inner':
    case 'left':
    case 'right':
    case 'full':
    case 'single':
      return [...left, ...right];
  }
}
