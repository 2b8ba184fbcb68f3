import { BIGINT } from '../../../shared/types/sql-type.ts';
import { columnRef, compare, literal, or, passThrough } from '../../plan/build-expr.ts';
import type { Ids, Join, Plan } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import { filter, join, newCount, renaming } from '../build-plan.ts';
import { isHarmless } from '../guards.ts';
import { bottomUp } from '../rewrite.ts';
import { outputIds, readsAny } from '../scope.ts';
import { pushInto } from './push-filters.ts';

const TWO_ROWS: Plan = { kind: 'values', columns: [], rows: [[], []] };

/**
 * A scalar subquery that may have several rows is joined last, since that is an error only if some
 * row gets so far. Its count and first row are one row, which can be joined anywhere. Tests of the
 * value then run early, but drop nothing if there were several, and the error is raised as before.
 */
export function joinScalarsEarly(plan: Plan, ids: Ids): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'filter' || !isLateScalar(node.input)) return node;
    const { left, right } = node.input;
    const tests = node.conjuncts.filter(
      (test) => readsAny(test, outputIds(right)) && isHarmless(test),
    );
    if (tests.length === 0) return node;

    const count = newCount([], ids);
    const firsts = outputOf(right).map((column) => ({
      column: { ...column, id: ids.next() },
      name: 'first',
      args: [columnRef(column)],
      distinct: false,
    }));
    const total: Plan = { kind: 'aggregate', input: right, keys: [], calls: [count, ...firsts] };
    const toFirsts = renaming(
      outputOf(right),
      firsts.map(({ column }) => column),
    );
    const hasSeveral = compare('>', columnRef(count.column), literal(1n, BIGINT));
    const early = tests.map((test) => or([substitute(test, toFirsts), hasSeveral]));
    const thinned = pushInto(join('inner', left, total, []), early);
    const checked = join('single', thinned, TWO_ROWS, [hasSeveral]);
    const values = outputOf(right).map((column, at) => ({
      column,
      expr: columnRef(firsts[at].column),
    }));
    const items = [...outputOf(left).map(passThrough), ...values];
    const others = node.conjuncts.filter((test) => !tests.includes(test));
    return filter({ kind: 'project', input: checked, items }, others);
  });
}

function isLateScalar(plan: Plan): plan is Join {
  if (plan.kind !== 'join' || plan.type !== 'single') return false;
  return plan.keys.length + plan.conditions.length === 0 && hasJoin(plan.left);
}

function hasJoin(plan: Plan): boolean {
  return plan.kind === 'join' || (plan.kind === 'filter' && hasJoin(plan.input));
}
