import { BIGINT } from '../../../shared/types/sql-type.ts';
import { columnRef, compare, literal } from '../../plan/build-expr.ts';
import type { Ids, Join, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import { extend, join, newItem, readShare, standIn } from '../build-plan.ts';

/**
 * A full join as a left join, followed by the right's rows that it did not match. Those are told
 * apart by a number, so the conditions are evaluated only in the left join.
 */
export function splitFullJoin({ left, right, conditions }: Join, ids: Ids): Plan {
  const number = ids.column('row_number', BIGINT);
  const calls = [{ name: 'row_number', column: number } as const];
  const numbered: Plan = { kind: 'window', input: right, partitionBy: [], orderBy: [], calls };
  const [rightId, pairsId] = [ids.next(), ids.next()];
  const pairs = join('left', left, standIn(rightId, numbered), conditions);
  const columns = [...outputOf(left), ...outputOf(right)];

  const all = readShare(rightId, [number, ...outputOf(right)], ids);
  const matched = readShare(pairsId, [number], ids);
  const [own, ...values] = all.columns;
  const isSame = compare('=', columnRef(own), columnRef(matched.columns[0]));
  const nulls = outputOf(left).map(({ name, type }) => newItem(name, literal(null, type), ids));
  const unmatched = extend(join('anti', all, matched, [isSame]), nulls);

  const kept = readShare(pairsId, columns, ids);
  const inputs = [
    { plan: kept, columns: kept.columns.map(({ id }) => id) },
    { plan: unmatched, columns: [...nulls.map((it) => it.column), ...values].map(({ id }) => id) },
  ];
  const union: Plan = { kind: 'union', columns, inputs };
  const body: Plan = { kind: 'share', id: pairsId, definition: pairs, body: union };
  return { kind: 'share', id: rightId, definition: numbered, body };
}
