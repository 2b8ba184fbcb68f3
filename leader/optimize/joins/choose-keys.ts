import { isVolatile } from '../../functions/properties.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Join, JoinKey } from '../../plan/plan.ts';
import { asKey } from '../equalities.ts';
import { isHarmless } from '../guards.ts';

/**
 * Parts a join's conditions into keys and the rest. A key is computed for every row of its side, so
 * an equality that can fail stays behind its guards, unless that would leave a nested loop.
 */
export function chooseKeys(
  all: readonly Expr[],
  isLeft: (id: ColumnId) => boolean,
): Pick<Join, 'keys' | 'conditions'> {
  const candidates = all.map((condition) => asKey(condition, isLeft));
  const chosen = candidates.map((key, at): JoinKey | undefined =>
    key && isHarmless(all[at]) ? key : undefined,
  );
  if (!chosen.some(Boolean)) {
    const first = candidates.findIndex((key, at) => key && !isVolatile(all[at]));
    if (first >= 0) chosen[first] = candidates[first];
  }
  return {
    keys: chosen.filter((key): key is JoinKey => key !== undefined),
    conditions: all.filter((_, at) => chosen[at] === undefined),
  };
}
