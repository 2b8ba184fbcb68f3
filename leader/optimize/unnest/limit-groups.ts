import { BIGINT } from '../../../shared/types/sql-type.ts';
import { columnRef, compare, literal } from '../../plan/build-expr.ts';
import type { Column } from '../../plan/expr.ts';
import type { Ids, Limit, OrderKey, Plan } from '../../plan/plan.ts';
import { filter } from '../build-plan.ts';

/** The order in which a plan's rows come, if any. */
export function orderOf(plan: Plan): readonly OrderKey[] {
  if (plan.kind === 'sort') return plan.keys;
  const keepsOrder = plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit';
  return keepsOrder ? orderOf(plan.input) : [];
}

/** Applies LIMIT and OFFSET within each group of equal `tags`, by numbering its rows. */
export function limitGroups(
  input: Plan,
  tags: readonly Column[],
  orderBy: readonly OrderKey[],
  { limit, offset }: Limit,
  ids: Ids,
): Plan {
  const column = ids.column('row_number', BIGINT);
  const bound = (op: '>' | '<=', rows: number) =>
    compare(op, columnRef(column), literal(BigInt(rows), BIGINT));
  const last = offset + (limit ?? Infinity);
  const bounds = [
    ...(offset > 0 ? [bound('>', Math.min(offset, Number.MAX_SAFE_INTEGER))] : []),
    ...(Number.isSafeInteger(last) ? [bound('<=', last)] : []),
  ];
  if (bounds.length === 0) return input;
  const partitionBy = tags.map(({ id }) => id);
  const calls = [{ name: 'row_number', column } as const];
  return filter({ kind: 'window', input, partitionBy, orderBy, calls }, bounds);
}
