import { windowOperands } from '../../shared/task/window-spec.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Plan, Window } from '../plan/plan.ts';
import { columnsUsed, operandsOf } from '../plan/walk-expr.ts';
import { exprsOf, inputsOf, outputOf } from '../plan/walk-plan.ts';

export type ColumnSet = ReadonlySet<ColumnId>;

/** Plans and expressions are immutable, so what is true of one stays true. */
export function memoised<Node extends object, Fact>(compute: (node: Node) => Fact) {
  const known = new WeakMap<Node, Fact>();
  return (node: Node): Fact => {
    let fact = known.get(node);
    if (fact === undefined) {
      fact = compute(node);
      known.set(node, fact);
    }
    return fact;
  };
}

/** The columns that an expression without subqueries reads. */
export const columnsOf = memoised((expr: Expr): readonly ColumnId[] => [...columnsUsed([expr])]);

export const outputIds = memoised((plan: Plan): ColumnSet => {
  if (plan.kind === 'filter') return outputIds(plan.input);
  return new Set(outputOf(plan).map((column) => column.id));
});

/** The columns that a window reads. */
export function windowInputs({ partitionBy, orderBy, calls }: Window): ColumnId[] {
  return [...partitionBy, ...orderBy.map(({ column }) => column), ...calls.flatMap(windowOperands)];
}

export function readsOnly(expr: Expr, columns: ColumnSet): boolean {
  return columnsOf(expr).every((id) => columns.has(id));
}

export function readsAny(expr: Expr, columns: ColumnSet): boolean {
  return columnsOf(expr).some((id) => columns.has(id));
}

export function hasSubquery(expr: Expr): boolean {
  if (expr.kind === 'column' || expr.kind === 'literal') return false;
  return 'plan' in expr || operandsOf(expr).some(hasSubquery);
}

/** Whether an expression reads one of `columns`, itself or in a subquery. */
export function refersTo(expr: Expr, columns: ColumnSet): boolean {
  if (expr.kind === 'column') return columns.has(expr.id);
  if ('plan' in expr && isCorrelated(expr.plan, columns)) return true;
  return operandsOf(expr).some((operand) => refersTo(operand, columns));
}

/** Whether anything in `plan` reads one of the `outer` columns. */
export function isCorrelated(plan: Plan, outer: ColumnSet): boolean {
  return (
    exprsOf(plan).some((expr) => refersTo(expr, outer)) ||
    inputsOf(plan).some((input) => isCorrelated(input, outer))
  );
}
