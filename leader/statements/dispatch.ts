// Where each kind of statement is run, described and explained. Those that concern only the
// session, such as SET, stay with it.

import { VARCHAR } from '../../shared/types/sql-type.ts';
import { bind } from '../bind/binder.ts';
import { explain } from '../explain/explain.ts';
import { execute } from '../schedule/execute.ts';
import type { StatementDescription, StatementResult } from '../session/session.ts';
import { NO_RESULT } from '../session/text-result.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import { runAccess } from './access/run-access.ts';
import { attach, detach } from './attach/attach.ts';
import { attachedChange, changeAttached } from './attach/change.ts';
import { attachedParameterTypes } from './attach/insert.ts';
import type { StatementContext } from './context.ts';
import { copyFrom } from './copy/copy-from.ts';
import { copyStdout } from './copy/copy-stdout.ts';
import { copyTo } from './copy/copy-to.ts';
import { alterRelation } from './ddl/alter-relation.ts';
import { comment } from './ddl/comment.ts';
import { createTable } from './ddl/create-table.ts';
import { createTableAs } from './ddl/create-table-as.ts';
import { createView } from './ddl/create-view.ts';
import { describeSubject } from './ddl/describe.ts';
import { drop } from './ddl/drop.ts';
import { createIndex } from './ddl/indexes.ts';
import { createSchema } from './ddl/schemas.ts';
import { show, shownColumns } from './ddl/show.ts';
import { truncate } from './ddl/truncate.ts';
import { analyze } from './dml/analyze.ts';
import { dmlParameterTypes, explainDml, runDml } from './dml/run-dml.ts';

export async function runStatement(
  statement: ast.WarehouseStatement,
  context: StatementContext,
): Promise<StatementResult> {
  const change = attachedChange(statement, context.names);
  if (change) return changeAttached(change, context);
  switch (statement.kind) {
    case 'query':
      return execute(await context.plan(statement), context.execution);
    case 'explain':
      return explainStatement(statement, context);
    case 'describe':
      return describeSubject(statement.query, context);
    case 'showDatabases':
    case 'showSchemas':
    case 'showTables':
      return show(statement, context);
    case 'attach':
      return withoutRows(attach(statement, context));
    case 'detach':
      return withoutRows(detach(statement, context));
    case 'createTableAs':
      return createTableAs(statement, context);
    case 'insert':
    case 'update':
    case 'delete':
    case 'merge':
      return runDml(statement, context);
    case 'copyFrom':
      return copyFrom(statement, context);
    case 'copyTo':
      return (statement.usesClient ? copyStdout : copyTo)(statement, context);
    case 'analyze':
      return withoutRows(analyze(statement, context));
    case 'access':
      return withoutRows(runAccess(statement, context));
    case 'createTable':
      return withoutRows(createTable(statement, context));
    case 'createView':
      return withoutRows(createView(statement, context));
    case 'createSchema':
      return withoutRows(createSchema(statement, context));
    case 'createIndex':
      return withoutRows(createIndex(statement, context));
    case 'drop':
      return withoutRows(drop(statement, context));
    case 'alter':
      return withoutRows(alterRelation(statement, context));
    case 'truncate':
      return withoutRows(truncate(statement, context));
    case 'comment':
      return withoutRows(comment(statement, context));
  }
}

/** Changes nothing. A statement that returns no rows and takes no parameters needs no case. */
export async function describeStatement(
  statement: ast.WarehouseStatement,
  context: StatementContext,
): Promise<StatementDescription> {
  switch (statement.kind) {
    case 'query': {
      const { query, parameterTypes } = bind(statement, await context.bindContext());
      const columns = query.output.map(({ name, type }) => ({ name, type }));
      return { columns, parameterTypes: parameterTypes() };
    }
    case 'explain': {
      const columns = [{ name: 'QUERY PLAN', type: VARCHAR }];
      return { ...(await describeStatement(statement.statement, context)), columns };
    }
    case 'describe': {
      const { columns } = await describeSubject(statement.query, context);
      return { ...(await describeStatement(statement.query, context)), columns };
    }
    case 'showDatabases':
    case 'showSchemas':
    case 'showTables':
      return { columns: shownColumns(statement), parameterTypes: [] };
    case 'copyTo':
    case 'createTableAs':
      // Without parameters there is nothing to learn, and what it reads may not exist yet.
      if (context.parameters.length === 0) return { columns: [], parameterTypes: [] };
      return { ...(await describeStatement(statement.query, context)), columns: [] };
    case 'insert': {
      const place = context.names.attached(statement.target.name.schema);
      const parameterTypes = await (place
        ? attachedParameterTypes(statement, place, context)
        : dmlParameterTypes(statement, context));
      return { columns: [], parameterTypes };
    }
    case 'update':
    case 'delete':
    case 'merge':
      return { columns: [], parameterTypes: await dmlParameterTypes(statement, context) };
    default:
      return { columns: [], parameterTypes: context.parameters.map(({ type }) => type) };
  }
}

async function explainStatement(
  { statement, mode, offset }: ast.Explain,
  context: StatementContext,
): Promise<StatementResult> {
  const change = attachedChange(statement, context.names);
  if (change) return changeAttached(change, context, mode);
  switch (statement.kind) {
    case 'query':
      return explain(await context.plan(statement), mode, context.execution);
    case 'createTableAs':
      return createTableAs(statement, context, mode);
    case 'insert':
    case 'update':
    case 'delete':
    case 'merge':
      return explainDml(statement, mode, context);
    default:
      throw unsupported('EXPLAIN of a statement that has no plan', offset);
  }
}

async function withoutRows(work: Promise<void> | void): Promise<StatementResult> {
  await work;
  return NO_RESULT;
}
