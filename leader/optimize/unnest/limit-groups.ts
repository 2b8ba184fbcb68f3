import { defined } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BIGINT } from '../../../shared/types/sql-type.ts';
import {
  and,
  columnRef,
  compare,
  FALSE,
  isNull,
  not,
  or,
  passThrough,
  TRUE,
} from '../../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../../plan/expr.ts';
import type { Ids, Limit, OrderKey, Plan } from '../../plan/plan.ts';
import { seriesSource } from '../../plan/series-source.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import { join, newCount, readShare, sameValues, standIn } from '../build-plan.ts';

/** The order in which a plan's rows come, if any. */
export function orderOf(plan: Plan): readonly OrderKey[] {
  if (plan.kind === 'sort') return plan.keys;
  const keepsOrder = plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit';
  return keepsOrder ? orderOf(plan.input) : [];
}

/**
 * Applies LIMIT and OFFSET within each group of equal `tags`, by counting. Ties in `order`
 * are broken by the other columns, so only identical rows tie. If `before` rows of a group precede
 * such a run and `through` do not follow it, the run holds positions `before + 1` to `through`, and
 * is output once for each wanted position among them. The work is quadratic in a group's size,
 * so for LIMIT 1, the usual case, the group is first cut down to its contenders.
 */
export function limitGroups(
  input: Plan,
  tags: readonly Column[],
  order: readonly OrderKey[],
  { limit, offset }: Limit,
  ids: Ids,
): Plan {
  if (limit === undefined && offset === 0) return input;
  if (limit === undefined) {
    const message = 'OFFSET without LIMIT is not supported in a correlated subquery';
    throw new ShoalError('featureNotSupported', message, { hint: 'Add a LIMIT.' });
  }
  const columns = outputOf(input);
  const decided = new Set([...tags.map(({ id }) => id), ...order.map(({ column }) => column)]);
  const tieBreakers = columns
    .filter(({ id }) => !decided.has(id))
    .map(({ id }) => ({ column: id, descending: false, nullsFirst: false }));
  const totalOrder = [...order, ...tieBreakers];
  const wantsFirst = offset + limit === 1 && totalOrder.length > 0;
  const rows = wantsFirst ? contenders(input, tags, totalOrder[0], ids) : input;

  const share = ids.next();
  const keys = columns.map(passThrough);
  const runs: Plan = { kind: 'aggregate', input: standIn(share, rows), keys, calls: [] };
  const others = readShare(share, columns, ids);
  const place = (id: ColumnId) => columns.findIndex((column) => column.id === id);
  const otherPrecedes = (ifTied: Expr) =>
    totalOrder.reduceRight((rest, key) => {
      const [a, b] = [others.columns, columns].map((side) => columnRef(side[place(key.column)]));
      return or([precedes(a, b, key), and([compare('notDistinct', a, b), rest])]);
    }, ifTied);

  const otherTags = tags.map(({ id }) => others.columns[place(id)]);
  const pairs = join('inner', runs, others, [...sameValues(tags, otherTags), otherPrecedes(TRUE)]);
  const before = { ...newCount([], ids), filter: otherPrecedes(FALSE) };
  const through = newCount([], ids);
  const position = { ...ids.column('position', BIGINT), field: 0 };
  const source = seriesSource(BIGINT, BigInt(offset + 1), 1n, limit);
  const body = join(
    'inner',
    { kind: 'aggregate', input: pairs, keys, calls: [before, through] },
    { kind: 'scan', source, columns: [position] },
    [
      compare('<', columnRef(before.column), columnRef(position)),
      compare('<=', columnRef(position), columnRef(through.column)),
    ],
  );
  return { kind: 'share', id: share, definition: rows, body };
}

/** The rows that may be first in their group: those with the best value of `key`, or with none. */
function contenders(rows: Plan, tags: readonly Column[], key: OrderKey, ids: Ids): Plan {
  const id = ids.next();
  const value = defined(
    outputOf(rows).find((column) => column.id === key.column),
    'order key',
  );
  const input = readShare(id, [value, ...tags], ids);
  const [copy, ...groups] = input.columns;
  const best = {
    column: ids.column('best', value.type),
    name: key.descending ? 'max' : 'min',
    args: [columnRef(copy)],
    distinct: false,
  };
  const bests: Plan = { kind: 'aggregate', input, keys: groups.map(passThrough), calls: [best] };
  const mayWin = or([
    isNull(columnRef(value)),
    compare('=', columnRef(value), columnRef(best.column)),
  ]);
  const body = join('semi', standIn(id, rows), bests, [...sameValues(tags, groups), mayWin]);
  return { kind: 'share', id, definition: rows, body };
}

function precedes(a: Expr, b: Expr, { descending, nullsFirst }: OrderKey): Expr {
  const [absent, present] = nullsFirst ? [a, b] : [b, a];
  return or([compare(descending ? '>' : '<', a, b), and([isNull(absent), not(isNull(present))])]);
}
