import { sameType } from '../../../shared/types/sql-type.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import { exprKey } from '../../plan/expr-key.ts';
import type { Join, Plan } from '../../plan/plan.ts';
import { opposite, SIDES, type Side } from '../equalities.ts';
import { ROLES } from '../join-kinds.ts';
import { bottomUp } from '../rewrite.ts';
import { pushInto } from './push-filters.ts';

/**
 * If every row of one side has `a < 5` and the join needs `a = b`, only rows of the other side with
 * `b < 5` can match. Where unmatched rows do not count, that side is filtered too.
 */
export function carryConstants(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'join') return node;
    const [left, right] = SIDES.map((side) => carryTo(side, node));
    return left === node.left && right === node.right ? node : { ...node, left, right };
  });
}

function carryTo(side: Side, join: Join): Plan {
  const target = join[side];
  if (!ROLES[join.type][side].needsMatch) return target;
  const carried = join.keys.flatMap((key) => {
    const [from, to] = [key[opposite(side)], key[side]];
    if (from.kind !== 'column' || to.kind !== 'column') return [];
    const testsAt = (plan: Plan, id: ColumnId) => testsOf(plan, id).flatMap((it) => aim(it, to));
    const offered = testsAt(join[opposite(side)], from.id);
    if (offered.length === 0) return [];
    const known = new Set(testsAt(target, to.id).map(exprKey));
    return offered.filter((test) => !known.has(exprKey(test)) && known.add(exprKey(test)));
  });
  return carried.length > 0 ? carryConstants(pushInto(target, carried)) : target;
}

/** The same test, of another column. */
function aim(test: Expr, column: Expr): Expr[] {
  if (test.kind === 'compare') return [{ ...test, left: column }];
  const fits = test.kind === 'in' && sameType(test.value.type, column.type);
  return fits ? [{ ...test, value: column }] : [];
}

/** Comparisons with literals that column `id` passes in every row of `plan`. */
function testsOf(plan: Plan, id: ColumnId): Expr[] {
  switch (plan.kind) {
    case 'filter':
      return [...testsOf(plan.input, id), ...plan.conjuncts.filter((it) => isTestOf(it, id))];
    case 'project':
    case 'aggregate': {
      const items = plan.kind === 'project' ? plan.items : plan.keys;
      const source = items.find(({ column }) => column.id === id)?.expr;
      return source?.kind === 'column' ? testsOf(plan.input, source.id) : [];
    }
    case 'window':
    case 'unnest':
      return testsOf(plan.input, id);
    case 'join':
      return SIDES.flatMap((side) =>
        ROLES[plan.type][side].intact ? testsOf(plan[side], id) : [],
      );
    default:
      return [];
  }
}

function isTestOf(conjunct: Expr, id: ColumnId): boolean {
  const isColumn = (expr: Expr) => expr.kind === 'column' && expr.id === id;
  if (conjunct.kind === 'in') return isColumn(conjunct.value);
  return (
    conjunct.kind === 'compare' && isColumn(conjunct.left) && conjunct.right.kind === 'literal'
  );
}
