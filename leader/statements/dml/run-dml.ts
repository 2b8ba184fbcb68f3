import type { SqlType } from '../../../shared/types/sql-type.ts';
import { Binder } from '../../bind/binder.ts';
import { defineCommonTables } from '../../bind/common-table.ts';
import { matchName } from '../../bind/names.ts';
import { emptyScope } from '../../bind/scope.ts';
import type { Privilege } from '../../catalog/access-objects.ts';
import type { ColumnId } from '../../plan/expr.ts';
import type { StatementResult } from '../../session/session.ts';
import type { ExplainMode, NamedTable } from '../../sql/ast.ts';
import type { DmlStatement } from '../../sql/ast-dml.ts';
import type { StatementContext } from '../context.ts';
import { bindInsert } from './bind-insert.ts';
import { bindMerge } from './bind-merge.ts';
import { bindDelete, bindUpdate } from './bind-update.ts';
import { deleteAll, deletesAll, explainDeleteAll } from './delete-all.ts';
import type { Matching } from './matching-rows.ts';
import { planWrite, type RowChanges, type TableWrite } from './plan-write.ts';
import { explainTableWrite, runWrite } from './run-write.ts';
import type { Changing } from './target.ts';

export async function runDml(
  statement: DmlStatement,
  context: StatementContext,
): Promise<StatementResult> {
  if (deletesAll(statement))
    return deleteAll(context, context.findTable(statement.target.name, 'delete'));
  return runWrite(context, await allowedWrite(statement, context));
}

export async function explainDml(
  statement: DmlStatement,
  mode: ExplainMode,
  context: StatementContext,
): Promise<StatementResult> {
  if (deletesAll(statement)) {
    return explainDeleteAll(context, context.findTable(statement.target.name, 'delete'), mode);
  }
  return explainTableWrite(context, await allowedWrite(statement, context), mode);
}

export async function dmlParameterTypes(
  statement: DmlStatement,
  context: StatementContext,
): Promise<(SqlType | undefined)[]> {
  if (context.parameters.length === 0) return [];
  const { binder, planned } = await bindDml(statement, context);
  return binder.parameterTypes(planned.write.query.plan);
}

async function allowedWrite(
  statement: DmlStatement,
  context: StatementContext,
): Promise<TableWrite> {
  const table = context.findTable(statement.target.name);
  const { offset } = statement.target.name;
  for (const privilege of changesOf(statement)) context.rights.check(privilege, table, offset);
  const { planned, readsColumns } = await bindDml(statement, context);
  if (readsColumns) context.rights.check('select', table, offset);
  return planned;
}

function changesOf(statement: DmlStatement): Privilege[] {
  if (statement.kind !== 'merge') return [statement.kind];
  if (statement.clauses === 'removeDuplicates') return ['delete', 'insert'];
  return statement.clauses.flatMap(({ action: { kind } }) => (kind === 'nothing' ? [] : kind));
}

async function bindDml(
  statement: DmlStatement,
  context: StatementContext,
): Promise<{ binder: Binder; planned: TableWrite; readsColumns: boolean }> {
  const table = context.findTable(statement.target.name);
  if (statement.kind !== 'insert') context.transaction.willDelete(table);
  const binder = new Binder(await context.bindContext());
  const outer = defineCommonTables(binder, statement.commonTables, emptyScope('a statement'));
  const oldValues = new Set<ColumnId>();
  const changes = await bindChanges(statement, { binder, outer, table, oldValues }, context);
  for (const common of outer.commonTables ?? []) common.checkIfUnused();
  const readsColumns = [...oldValues].some((id) => binder.mentioned.has(id));
  return { binder, readsColumns, planned: planWrite(binder, context.transaction, changes) };
}

async function bindChanges(
  statement: DmlStatement,
  changing: Changing,
  { transaction, names }: StatementContext,
): Promise<RowChanges> {
  if (statement.kind === 'insert') return bindInsert(changing, statement);
  const { table } = changing;
  const { target, commonTables } = statement;
  const isCommon = ({ schema, name }: NamedTable) =>
    !schema && matchName(commonTables, name.text, (common) => common.name.text).length > 0;
  const matching: Matching = {
    ...changing,
    contents: await transaction.contents(table),
    bucketCount: transaction.bucketCount,
    name: target.alias ?? target.name.name,
    schema: target.alias ? undefined : table.schema,
    isTarget(named) {
      const found = named.at || isCommon(named) ? undefined : names.find(named);
      return found?.kind === 'table' && found.id === table.id;
    },
  };
  switch (statement.kind) {
    case 'update':
      return bindUpdate(matching, statement);
    case 'delete':
      return bindDelete(matching, statement);
    case 'merge':
      return bindMerge(matching, statement);
  }
}
