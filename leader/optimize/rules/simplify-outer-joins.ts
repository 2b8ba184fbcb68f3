import { isStrict } from '../../functions/properties.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Join, JoinKind, Plan, Projection } from '../../plan/plan.ts';
import { operandsOf } from '../../plan/walk-expr.ts';
import { inputsOf } from '../../plan/walk-plan.ts';
import { keyCondition } from '../build-plan.ts';
import type { Side } from '../equalities.ts';
import { ROLES } from '../join-kinds.ts';
import { rewriteInputs } from '../rewrite.ts';
import { outputIds } from '../scope.ts';

/**
 * If a condition above an outer join drops every row in which some column of the padded side is
 * NULL, it drops all the padded rows, and the join need not make them.
 */
export function simplifyOuterJoins(plan: Plan): Plan {
  return hasOuterJoin(plan) ? visit(plan, []) : plan;
}

function hasOuterJoin(plan: Plan): boolean {
  return (plan.kind === 'join' && isOuter(plan)) || inputsOf(plan).some(hasOuterJoin);
}

function isOuter({ type }: Join): boolean {
  return type === 'left' || type === 'right' || type === 'full';
}

/** A row in which one of `required` is NULL has no effect on the result. */
function visit(plan: Plan, required: readonly ColumnId[]): Plan {
  const below = (columns: readonly ColumnId[]) => rewriteInputs(plan, (it) => visit(it, columns));
  const sources = (items: readonly Projection[]) =>
    items.flatMap(({ column, expr }) => (required.includes(column.id) ? nullIfNull(expr) : []));
  switch (plan.kind) {
    case 'filter':
      return below([...required, ...plan.conjuncts.flatMap(untrueIfNull)]);
    case 'project':
      return below(sources(plan.items));
    case 'aggregate':
      return below(sources(plan.keys));
    case 'sort':
    case 'unnest':
      return below(required);
    case 'window':
      return below(required.filter((id) => plan.partitionBy.includes(id)));
    case 'share':
      return { ...plan, definition: visit(plan.definition, []), body: visit(plan.body, required) };
    case 'join':
      return visitJoin(plan, required);
    default:
      return below([]);
  }
}

function visitJoin(plan: Join, required: readonly ColumnId[]): Plan {
  const type = isOuter(plan) ? withoutPadding(plan, required) : plan.type;
  const toMatch = [...plan.keys.map(keyCondition), ...plan.conditions].flatMap(untrueIfNull);
  const visitSide = (side: Side) => {
    const { intact, needsMatch } = ROLES[type][side];
    return visit(plan[side], [...(intact ? required : []), ...(needsMatch ? toMatch : [])]);
  };
  return { ...plan, type, left: visitSide('left'), right: visitSide('right') };
}

function withoutPadding(plan: Join, required: readonly ColumnId[]): JoinKind {
  const stillPadded = (side: Side) =>
    !ROLES[plan.type][side].intact && !required.some((id) => outputIds(plan[side]).has(id));
  if (stillPadded('left')) return stillPadded('right') ? 'full' : 'right';
  return stillPadded('right') ? 'left' : 'inner';
}

/** Columns any one of which, if NULL, keeps the condition from being true. */
function untrueIfNull(condition: Expr): ColumnId[] {
  if (condition.kind === 'and') return condition.args.flatMap(untrueIfNull);
  if (condition.kind === 'or') {
    return condition.args.map(untrueIfNull).reduce((a, b) => a.filter((id) => b.includes(id)));
  }
  if (condition.kind === 'not' && condition.value.kind === 'isNull') {
    return nullIfNull(condition.value.value);
  }
  return nullIfNull(condition);
}

/** Columns any one of which, if NULL, makes the expression NULL. */
function nullIfNull(expr: Expr): ColumnId[] {
  if (expr.kind === 'column') return [expr.id];
  return isStrict(expr) ? operandsOf(expr).flatMap(nullIfNull) : [];
}
