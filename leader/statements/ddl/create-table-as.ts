import { bind } from '../../bind/binder.ts';
import { renamed } from '../../bind/relation.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import type { Query } from '../../plan/plan.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT, textResult } from '../../session/text-result.ts';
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
  const noRows = mode ? textResult(['QUERY PLAN'], [['No rows to write']]) : NO_RESULT;
  const place = placeOf('table', statement, context);
  if (!place) return noRows;
  // Bound first, since it may read the table that it replaces.
  const { query } = bind(statement.query, await context.bindContext());
  const table = defineTableAs(statement, place, query);
  if (!mode || mode === 'analyze') putTable(table, place, context);
  return statement.withData ? insertInto(context, table, query, table.columns, mode) : noRows;
}

function defineTableAs(statement: CreateTableAs, place: Place, query: Query): TableDefinition {
  const { name: target, columns, layout } = statement;
  const table = renamed(query.output, { name: target.name, columns }).reduce(
    (current, { name, type }, at) =>
      withColumn(current, { name, type, required: false }, (columns.at(at) ?? target).offset),
    emptyTable(place),
  );
  return withLayout(table, layout);
}
