import { isBytes } from '../../../shared/types/sql-type.ts';
import type { ColumnId } from '../../plan/expr.ts';
import type { Plan, Query } from '../../plan/plan.ts';
import { exprsOf, inputsOf, outputOf } from '../../plan/walk-plan.ts';
import { pruneColumns } from '../rules/prune-columns.ts';
import { columnsOf } from '../scope.ts';

/** How many text columns a join's table would hold, if it were built of this part of a query. */
export type CarriedText = (side: Plan) => number;

/** Joins are arranged before columns are pruned, so this looks ahead. Filters' columns stay below. */
export function carriedText(query: Query): CarriedText {
  let read: Set<ColumnId> | undefined;
  const isRead = (id: ColumnId) => {
    read ??= new Set([...query.output.map((it) => it.id), ...readIn(pruneColumns(query))]);
    return read.has(id);
  };
  return (side) => outputOf(side).filter(({ id, type }) => isBytes(type) && isRead(id)).length;
}

function readIn(plan: Plan): ColumnId[] {
  const own = plan.kind === 'filter' ? [] : exprsOf(plan).flatMap(columnsOf);
  return [...own, ...inputsOf(plan).flatMap(readIn)];
}
