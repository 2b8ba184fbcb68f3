import { type BoundQuery, bind } from '../../bind/binder.ts';
import { renamed } from '../../bind/relation.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { explainNoPlan } from '../../explain/explain.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { ExplainMode } from '../../sql/ast.ts';
import type { CreateTableAs } from '../../sql/ast-ddl.ts';
import type { StatementContext } from '../context.ts';
import { insertInto } from '../dml/insert-into.ts';
import { withColumn } from './columns.ts';
import { emptyTable, putTable } from './create-table.ts';
import { withLayout } from './layout.ts';
import { type Place, placeOf } from './new-name.ts';

/** Given a `mode`, it is explained instead; as in PostgreSQL, ANALYZE also makes the table. */
export async function createTableAs(
  statement: CreateTableAs,
  context: StatementContext,
  mode?: ExplainMode,
): Promise<StatementResult> {
  const noRows = mode ? explainNoPlan('No rows to write', mode, context.execution) : NO_RESULT;
  const place = placeOf('table', statement, context);
  if (!place) return noRows;
  // Bound first, since it may read the table that it replaces.
  const bound = bind(statement.query, await context.bindContext());
  const table = defineTableAs(statement, place, bound);
  if (!mode || mode.kind === 'analyze') putTable(table, place, context);
  return statement.withData ? insertInto(context, table, bound.query, table.columns, mode) : noRows;
}

export function defineTableAs(
  statement: CreateTableAs,
  place: Place,
  { query, widths }: BoundQuery,
): TableDefinition {
  const { name: target, columns, layout } = statement;
  let table = emptyTable(place);
  for (const [at, { id, name, type }] of renamed(query.output, { ...target, columns }).entries()) {
    const column = { name, type, ...widths.of(id), required: false };
    table = withColumn(table, column, (columns.at(at) ?? target).offset);
  }
  return withLayout(table, layout);
}
