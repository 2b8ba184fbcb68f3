import { INTEGER } from '../../shared/types/sql-type.ts';
import { itemAt } from '../functions/scalar/subscript.ts';
import { columnRef } from '../plan/build-expr.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Unnest } from '../plan/plan.ts';
import type { DistributionContext } from './context.ts';
import { positionOf } from './physical-plan.ts';
import { project, type Side } from './side.ts';

/** The rows stay where they are. The step finds the elements, and a projection decodes them. */
export function placeUnnest(
  unnest: Unnest,
  needed: ReadonlySet<ColumnId>,
  context: DistributionContext,
): Side {
  const { ordinal } = unnest;
  const lists = unnest.lists.map((it) => ({
    ...it,
    offset: context.ids.column('offset', INTEGER),
  }));
  const side = context.place(unnest.input, new Set([...needed, ...lists.map(({ list }) => list)]));
  const { plan: input, columns } = side;
  const rows = context.estimator.rows(unnest);
  const elements = lists
    .filter(({ element }) => needed.has(element.id))
    .map(({ list, element, offset }) => ({
      column: element,
      expr: itemAt(columnRef(columns[positionOf(columns, list)]), columnRef(offset)),
    }));
  const plan = { kind: 'unnest', site: input.site, rows, input, lists, ordinal } as const;
  return project({ ...side, plan, columns: [...columns, ordinal] }, elements);
}
