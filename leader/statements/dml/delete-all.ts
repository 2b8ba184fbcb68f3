// A DELETE of every row drops the table's files, and need not read them.

import { scanOf } from '../../bind/relation.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { explainNoPlan } from '../../explain/explain.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import { warehouseSource } from '../../sources/iceberg/warehouse-source.ts';
import type { ExplainMode } from '../../sql/ast.ts';
import type { DmlStatement } from '../../sql/ast-dml.ts';
import { isData, sumRows } from '../../tables/live-files.ts';
import { NO_FILES, type TableContents } from '../../tables/table-change.ts';
import type { StatementContext } from '../context.ts';
import { writeFiles } from './run-write.ts';

export function deletesAll(statement: DmlStatement): boolean {
  return statement.kind === 'delete' && !statement.where && !statement.from;
}

export async function deleteAll(
  context: StatementContext,
  table: TableDefinition,
): Promise<StatementResult> {
  const { transaction } = context;
  const contents = await transaction.contents(table);
  const rowsAffected = await countRows(context, table, contents);
  if (rowsAffected > 0) {
    transaction.change(table, { kind: 'overwrite', ...NO_FILES });
  }
  return { ...NO_RESULT, rowsAffected };
}

export async function explainDeleteAll(
  context: StatementContext,
  table: TableDefinition,
  mode: ExplainMode,
): Promise<StatementResult> {
  const done = mode.kind === 'analyze' ? await deleteAll(context, table) : undefined;
  const title = `Delete all files of ${table.name}`;
  return explainNoPlan(title, mode, context.execution, done?.rowsAffected);
}

/** A delete file may still name rows of a file that VACUUM has replaced, so its size tells nothing. */
async function countRows(
  context: StatementContext,
  table: TableDefinition,
  contents: TableContents,
): Promise<number> {
  if (contents.files.every(isData)) return sumRows(contents.files);
  const { bucketCount } = context.transaction;
  const { plan } = scanOf(warehouseSource(table, contents, { bucketCount }), context.ids);
  const { targets } = await writeFiles(context, {
    query: { plan, output: [] },
    numberings: [],
    targets: [{ kind: 'analyze', name: table.name, fields: [], columns: [] }],
  });
  return targets[0].rows;
}
