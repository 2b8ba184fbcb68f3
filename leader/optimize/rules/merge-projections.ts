import { isVolatile } from '../../functions/properties.ts';
import { isPassThrough } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Aggregate, Plan, Project, Projection } from '../../plan/plan.ts';
import { operandsOf, substitute } from '../../plan/walk-expr.ts';
import { exprsOf, mapExprs } from '../../plan/walk-plan.ts';
import { definitionsOf } from '../build-plan.ts';
import { bottomUp } from '../rewrite.ts';

/**
 * A projection that computes nothing goes: columns are found by id, so extra ones do no harm, and
 * the joins on both sides of it can be ordered together. One under another projection or an
 * aggregate is inlined, if that repeats no work and no volatile call.
 */
export function mergeProjections(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind === 'project' && node.items.every(isPassThrough)) return node.input;
    if (node.kind !== 'project' && node.kind !== 'aggregate') return node;
    return node.input.kind === 'project' ? inline(node, node.input) : node;
  });
}

function inline(upper: Project | Aggregate, lower: Project): Plan {
  const uses = new Map<ColumnId, number>();
  const count = (expr: Expr): void => {
    if (expr.kind === 'column') uses.set(expr.id, (uses.get(expr.id) ?? 0) + 1);
    else operandsOf(expr).forEach(count);
  };
  exprsOf(upper).forEach(count);
  const inlinable = ({ column, expr }: Projection) =>
    expr.kind === 'column' ||
    expr.kind === 'literal' ||
    ((uses.get(column.id) ?? 0) <= 1 && !isVolatile(expr));
  if (!lower.items.every(inlinable)) return upper;
  const definitions = definitionsOf(lower.items);
  return mapExprs({ ...upper, input: lower.input }, (expr) => substitute(expr, definitions));
}
