import { BIGINT } from '../../../shared/types/sql-type.ts';
import { isVolatile } from '../../functions/properties.ts';
import {
  and,
  coalesce,
  columnRef,
  compare,
  FALSE,
  isNull,
  literal,
  not,
  or,
  TRUE,
} from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Aggregate, Plan } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import {
  caseWhen,
  extend,
  filter,
  newCount,
  newItem,
  readShare,
  renaming,
  standIn,
  UNKNOWN,
} from '../build-plan.ts';
import { isCorrelated, outputIds, readsAny, readsOnly } from '../scope.ts';
import type { Decorrelated } from './lift-correlation.ts';
import type { OuterRows } from './outer-rows.ts';
import { atMostOneRow, exactlyOneRow, isTotal, type Peeled, peel } from './peel-subquery.ts';

/** Joins a scalar subquery and gives its value. A second row is an error only under the guards. */
export function joinScalar(outer: OuterRows, plan: Plan, result: Expr): Expr {
  const { guards } = outer;
  if (guards.length === 0 && exactlyOneRow(plan) && !isCorrelated(plan, outer.columns)) {
    outer.join('inner', { plan, conditions: [] });
    return result;
  }
  const peeled = peel(plan, result);
  const { core, conjuncts, result: value } = peeled;
  if (isTotal(core)) return joinTotal(outer, core, peeled, literal(null, value.type));

  const type = atMostOneRow(plan) ? 'left' : 'single';
  const rows = outer.decorrelate(filter(core, conjuncts));
  const needed = type === 'single' ? guards : [];
  if (value.kind === 'column' && outputIds(core).has(value.id)) {
    outer.join(type, rows, needed);
    return value;
  }
  // Without a row the value is NULL, whatever the expression would make of NULL columns.
  const found = newItem('found', TRUE, outer.ids);
  outer.join(type, { ...rows, plan: extend(rows.plan, [found]) }, needed);
  return caseWhen(columnRef(found.column), value);
}

/** Joins a subquery, and gives the OR of `test` over its rows. EXISTS is the test TRUE. */
export function joinAny(outer: OuterRows, plan: Plan, test: Expr): Expr {
  const peeled = peel(plan, test);
  if (isTotal(peeled.core)) return joinTotal(outer, peeled.core, peeled, FALSE);
  const rows = outer.decorrelate(filter(peeled.core, peeled.conjuncts));
  if (test === TRUE) return outer.mark(rows, []);
  const { again, unknown } = joinUnknown(outer, rows, peeled.result);
  return or([outer.mark(again, [peeled.result]), and([unknown, UNKNOWN])]);
}

/** Keeps the outer rows for which the OR of `test` over the subquery's rows is `wanted`. */
export function keepWhereAny(outer: OuterRows, plan: Plan, test: Expr, wanted: boolean): void {
  const peeled = peel(plan, test);
  if (isTotal(peeled.core)) {
    const any = joinTotal(outer, peeled.core, peeled, FALSE);
    outer.filter([wanted ? any : not(any)]);
    return;
  }
  const rows = outer.decorrelate(filter(peeled.core, peeled.conjuncts));
  const { result } = peeled;
  if (test === TRUE) outer.join(wanted ? 'semi' : 'anti', rows);
  else if (wanted) outer.join('semi', rows, [result]);
  else if (!sidesOf(result, rows.plan)) outer.join('anti', rows, [coalesce(result, TRUE)]);
  else {
    const { again, unknown } = joinUnknown(outer, rows, result);
    outer.filter([not(unknown)]);
    outer.join('anti', again, [result]);
  }
}

/** An aggregate without keys has one row, unless HAVING takes it away. */
function joinTotal(outer: OuterRows, total: Aggregate, peeled: Peeled, ifNoRow: Expr): Expr {
  const { conjuncts, result } = peeled;
  const value = conjuncts.length > 0 ? caseWhen(and(conjuncts), result, ifNoRow) : result;
  return substitute(value, outer.joinTotal(total));
}

/**
 * Finds out whether `test` is NULL for some row of the subquery, and gives those rows `again`.
 * An equality is NULL where either side is, so two counts tell, and no nested loop is needed.
 */
function joinUnknown(outer: OuterRows, rows: Decorrelated, test: Expr) {
  const { ids } = outer;
  const share = outer.share(rows.plan);
  const again = { ...rows, plan: standIn(share, rows.plan) };
  const columns = outputOf(rows.plan);
  const copy = readShare(share, columns, ids);
  const toCopy = renaming(columns, copy.columns);
  const ofCopy = (expr: Expr) => substitute(expr, toCopy);
  const conditions = rows.conditions.map(ofCopy);

  const sides = sidesOf(test, rows.plan);
  if (!sides) {
    return { again, unknown: outer.mark({ plan: copy, conditions }, [isNull(ofCopy(test))]) };
  }
  const calls = [newCount([], ids), newCount([ofCopy(sides.member)], ids)];
  const input = filter(copy, conditions);
  const values = outer.joinTotal({ kind: 'aggregate', input, keys: [], calls });
  const [all, known] = calls.map(({ column }) => substitute(columnRef(column), values));
  const anyRow = compare('>', all, literal(0n, BIGINT));
  return { again, unknown: or([compare('<', known, all), and([anyRow, isNull(sides.sought)])]) };
}

/** The two sides of `sought = member`, if only `member` reads the subquery's rows. */
function sidesOf(test: Expr, rows: Plan) {
  if (test.kind !== 'compare' || test.op !== '=' || isVolatile(test)) return undefined;
  const columns = outputIds(rows);
  const separate = !readsAny(test.left, columns) && readsOnly(test.right, columns);
  return separate ? { sought: test.left, member: test.right } : undefined;
}
