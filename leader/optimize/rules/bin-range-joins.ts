import {
  BIGINT,
  DOUBLE,
  INTEGER,
  isMoment,
  type SqlType,
  scaleOf,
} from '../../../shared/types/sql-type.ts';
import { castTo } from '../../functions/coerce.ts';
import { bindCall } from '../../functions/registry.ts';
import { columnRef, compare, literal, passThrough } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Ids, Join, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import { extend, newItem } from '../build-plan.ts';
import { opposite } from '../equalities.ts';
import type { Estimator } from '../estimate.ts';
import { rangeCondition } from '../range-condition.ts';
import { bottomUp } from '../rewrite.ts';
import { outputIds } from '../scope.ts';

export const MAX_RANGE_JOIN_BINS = 10_000;

/**
 * Gives a key to a nested loop on `point BETWEEN low AND high`. The points' span is cut into bins,
 * and each range is copied to the bins that it touches. A value's bin never falls as the value
 * grows, so a range meets each of its points, and only once, whatever the statistics said of the
 * span. The conditions stay, and drop the other pairs.
 *
 * Wide ranges make many copies, and no statistic tells how wide they are. So the number of bins is
 * a setting, which advice works out from a run of the nested loop.
 */
export function binRangeJoins(plan: Plan, bins: number, estimator: Estimator, ids: Ids): Plan {
  if (bins === 0) return plan;
  return bottomUp(plan, (node) =>
    node.kind === 'join' && node.keys.length === 0 ? binned(node, bins, estimator, ids) : node,
  );
}

function binned(join: Join, bins: number, estimator: Estimator, ids: Ids): Plan {
  const range = rangeCondition(join, (id) => (outputIds(join.right).has(id) ? 'right' : 'left'));
  if (!range) return join;
  const { pointSide, point, column, low, high } = range;
  const { min, max } = estimator.column(join[pointSide], column.id);
  if (min === undefined || max === undefined) return join;
  const [from, to] = [min, max].map((stored) => stored / storedPerUnit(column.type));
  const binsPerUnit = bins / (to - from);
  if (!(binsPerUnit > 0 && binsPerUnit < Infinity)) return join;

  const binOf = (value: Expr): Expr => {
    const place = isMoment(value.type) ? bindCall('epoch', [value]) : castTo(value, DOUBLE);
    const offset = bindCall('-', [place, literal(from, DOUBLE)]);
    const branches = [
      { when: compare('<=', place, literal(from, DOUBLE)), result: literal(0n, INTEGER) },
      { when: compare('>=', place, literal(to, DOUBLE)), result: literal(BigInt(bins), INTEGER) },
    ];
    const otherwise = castTo(bindCall('*', [offset, literal(binsPerUnit, DOUBLE)]), INTEGER);
    return { kind: 'case', branches, otherwise, type: INTEGER };
  };

  const rangeSide = opposite(pointSide);
  const touched = newItem('bins', bindCall('generate_series', [binOf(low), binOf(high)]), ids);
  const bin = ids.column('bin', INTEGER);
  const copies: Plan = {
    kind: 'unnest',
    input: extend(join[rangeSide], [touched]),
    lists: [{ list: touched.column.id, element: bin }],
    ordinal: ids.column('ordinality', BIGINT),
  };
  const [left, right] =
    pointSide === 'left' ? [binOf(point), columnRef(bin)] : [columnRef(bin), binOf(point)];
  const input = { ...join, [rangeSide]: copies, keys: [{ left, right, nullsMatch: false }] };
  return { kind: 'project', input, items: outputOf(join).map(passThrough) };
}

/** The unit of a moment is the second. */
function storedPerUnit(type: SqlType): number {
  if (!isMoment(type)) return 10 ** scaleOf(type);
  if (type.kind === 'date') return 1 / 86_400;
  return type.kind === 'timestamp_ns' ? 1e9 : 1e6;
}
