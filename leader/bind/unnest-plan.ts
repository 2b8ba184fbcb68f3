import { BIGINT } from '../../shared/types/sql-type.ts';
import { onlyIf } from '../functions/build-call.ts';
import { noOverload } from '../functions/overloads.ts';
import { bindCall } from '../functions/registry.ts';
import { and, columnRef, compare, literal, or, TRUE } from '../plan/build-expr.ts';
import type { Column, Expr } from '../plan/expr.ts';
import type { Join, Plan, Unnest } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type { Binder } from './binder.ts';
import { extended, filtered, withColumns } from './build.ts';
import { ONE_ROW } from './relation.ts';

export interface Expansion {
  readonly list: Expr;
  readonly element: Column;
}

export function elementOf(binder: Binder, list: Expr, name: string): Column {
  if (list.type.kind === 'list') return binder.ids.column(name, list.type.element);
  throw noOverload('unnest', [list], 'It takes a list.');
}

export function unnested(
  binder: Binder,
  rows: Plan,
  expansions: readonly Expansion[],
  ordinal = binder.ids.column('ordinality', BIGINT),
): Unnest {
  const { plan: input, ids } = withColumns(
    binder,
    rows,
    expansions.map(({ list }) => list),
  );
  const lists = expansions.map(({ element }, index) => ({ list: ids[index], element }));
  return { kind: 'unnest', input, lists, ordinal };
}

/** A lateral join to an UNNEST needs no join: each left row can be expanded where it is. */
export function unnestInPlace(binder: Binder, join: Join): Plan | undefined {
  const { type, left, right, conditions, lateral } = join;
  if (!lateral || right.kind !== 'unnest') return undefined;
  const { input: lists } = right;
  if (lists.kind !== 'project' || lists.input !== ONE_ROW) return undefined;
  const input = extended(binder, left, lists.items);
  if (type === 'inner') {
    const predicate = conditions.length > 0 ? and(conditions) : undefined;
    return filtered(binder, { ...right, input }, predicate);
  }
  if (type !== 'left' || conditions.some((condition) => condition !== TRUE)) return undefined;

  // Beside a list of one element, an empty list is padded to one row of NULLs.
  const padding = bindCall('list_value', [TRUE]);
  const padded = unnested(binder, input, [
    { list: padding, element: elementOf(binder, padding, 'padding') },
  ]);
  const hasElements = outputOf(lists).map((list) =>
    compare('>', bindCall('len', [columnRef(list)]), literal(0n, BIGINT)),
  );
  const ordinal = {
    column: right.ordinal,
    expr: onlyIf(or(hasElements), columnRef(padded.ordinal)),
  };
  return extended(binder, { ...padded, lists: [...right.lists, ...padded.lists] }, [ordinal]);
}
