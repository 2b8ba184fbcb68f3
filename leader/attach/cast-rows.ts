import { outputValue } from '../bind/relation.ts';
import type { Query } from '../plan/plan.ts';
import { assignmentCast } from '../statements/dml/assign.ts';
import type { InsertedRows } from './attached-catalog.ts';

/** The rows in the types of the columns that they fill. */
export function castRows({ binder, query, columns }: InsertedRows): Query {
  const items = columns.map((column, at) => ({
    column: binder.ids.column(column.name, column.type),
    expr: assignmentCast(binder, outputValue(query, at), column),
  }));
  const output = items.map(({ column }) => column);
  return { plan: { kind: 'project', input: query.plan, items }, output };
}
