import { isMoment, isNumeric } from '../../shared/types/sql-type.ts';
import { canFail, isVolatile } from '../functions/properties.ts';
import type { ColumnId, Expr, ExprOf } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { Join } from '../plan/plan.ts';
import { opposite, type Side } from './equalities.ts';
import { ROLES } from './join-kinds.ts';
import { columnsOf } from './scope.ts';

/** Two conditions of a join that put a number or moment of one side between two of the other. */
export interface RangeCondition {
  readonly pointSide: Side;
  readonly point: Expr;
  /** What the point is, or is a cast of. */
  readonly column: ExprOf<'column'>;
  readonly low: Expr;
  readonly high: Expr;
}

/**
 * Finds one whose ranges may be copied: a copy that matches nothing must have no effect. A bound
 * that can fail counts only if no other condition comes first, since that may be its guard.
 */
export function rangeCondition(
  { type, conditions }: Pick<Join, 'type' | 'conditions'>,
  sideOf: (id: ColumnId) => Side,
): RangeCondition | undefined {
  const orderings = conditions.flatMap((it, at) => (at > 1 && canFail(it) ? [] : orderingOf(it)));
  for (const { lesser: low, greater: point } of orderings) {
    const column = columnUnder(point);
    if (!column || !(isNumeric(point.type) || isMoment(point.type))) continue;
    const pointSide = sideOf(column.id);
    const isBound = (expr: Expr) => columnsOf(expr).every((id) => sideOf(id) !== pointSide);
    const key = exprKey(point);
    const high = orderings.find((it) => exprKey(it.lesser) === key && isBound(it.greater))?.greater;
    if (high && isBound(low) && ROLES[type][opposite(pointSide)].needsMatch) {
      return { pointSide, point, column, low, high };
    }
  }
  return undefined;
}

function orderingOf(condition: Expr): { lesser: Expr; greater: Expr }[] {
  if (condition.kind !== 'compare' || isVolatile(condition)) return [];
  const { op, left, right } = condition;
  if (op === '<' || op === '<=') return [{ lesser: left, greater: right }];
  return op === '>' || op === '>=' ? [{ lesser: right, greater: left }] : [];
}

function columnUnder(expr: Expr): ExprOf<'column'> | undefined {
  if (expr.kind === 'column') return expr;
  return expr.kind === 'cast' && !canFail(expr) ? columnUnder(expr.value) : undefined;
}
