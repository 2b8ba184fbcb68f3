import { and, conjunctsOf, or } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Join, Plan } from '../../plan/plan.ts';
import type { Side } from '../equalities.ts';
import { isHarmless } from '../guards.ts';
import { ROLES } from '../join-kinds.ts';
import { topDown } from '../rewrite.ts';
import { type ColumnSet, outputIds, readsOnly } from '../scope.ts';
import { pushInto } from './push-filters.ts';

/**
 * `(a1 AND b1) OR (a2 AND b2)` across a join implies `a1 OR a2` of one side and `b1 OR b2` of the
 * other. The implied filters drop only rows that could not match, and the original stays.
 */
export function deriveFilters(plan: Plan): Plan {
  return topDown(plan, (node) => {
    if (node.kind !== 'join' || !node.conditions.some(({ kind }) => kind === 'or')) return node;
    return { ...node, left: narrow(node, 'left'), right: narrow(node, 'right') };
  });
}

function narrow(join: Join, side: Side): Plan {
  if (!ROLES[join.type][side].needsMatch) return join[side];
  const columns = outputIds(join[side]);
  const implied = join.conditions.flatMap((it) => (it.kind === 'or' ? impliedOf(it, columns) : []));
  return implied.length > 0 ? pushInto(join[side], implied) : join[side];
}

/** Conjuncts over `columns` that hold whenever `condition` does. */
function impliedOf(condition: Expr, columns: ColumnSet): Expr[] {
  if (readsOnly(condition, columns) && isHarmless(condition)) return [condition];
  if (condition.kind !== 'or') return [];
  const branches = condition.args.map((arg) =>
    conjunctsOf(arg).flatMap((conjunct) => impliedOf(conjunct, columns)),
  );
  return branches.every((branch) => branch.length > 0) ? [or(branches.map(and))] : [];
}
