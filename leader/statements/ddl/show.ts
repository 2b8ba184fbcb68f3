// SHOW DATABASES, SHOW SCHEMAS and SHOW TABLES. Each lists what its user has some privilege on.

import { DATABASE } from '../../catalog/objects.ts';
import type { StatementResult } from '../../session/session.ts';
import { textResult } from '../../session/text-result.ts';
import type { Name, SchemaName, WarehouseStatement } from '../../sql/ast.ts';
import type { StatementContext } from '../context.ts';

const HEADERS = {
  showDatabases: ['database_name'],
  showSchemas: ['database_name', 'schema_name'],
  showTables: ['name'],
};

type Show = Extract<WarehouseStatement, { kind: keyof typeof HEADERS }>;

export function shownColumns({ kind }: Show): StatementResult['columns'] {
  return textResult(HEADERS[kind], []).columns;
}

export async function show(statement: Show, context: StatementContext): Promise<StatementResult> {
  return textResult(HEADERS[statement.kind], await rowsOf(statement, context));
}

async function rowsOf(statement: Show, context: StatementContext): Promise<string[][]> {
  switch (statement.kind) {
    case 'showDatabases': {
      const { transaction, rights } = context;
      const seen = transaction.catalog.all('attachment').filter((each) => rights.sees(each));
      return listed([DATABASE, ...seen.map(({ name }) => name)]);
    }
    case 'showSchemas':
      return schemaRows(statement.database, context);
    case 'showTables':
      return listed(await tableNames(statement.schema, context));
  }
}

function listed(names: readonly string[], ...before: string[]): string[][] {
  return [...new Set(names)].sort().map((name) => [...before, name]);
}

async function schemaRows(database: Name | undefined, context: StatementContext) {
  const { names, rights, transaction, attachedTables } = context;
  const attachment = database && names.attachment(database);
  if (!attachment) {
    const seen = transaction.catalog.all('schema').filter((each) => rights.sees(each));
    const schemas = seen.map(({ name }) => name);
    return listed(schemas, DATABASE);
  }
  rights.check('select', attachment, database.offset);
  const catalog = await attachedTables.catalogOf(attachment);
  return listed(await catalog.schemas(context.attached), attachment.name);
}

/** The tables and views of one schema, or of all on the search path. */
async function tableNames(schema: SchemaName | undefined, context: StatementContext) {
  const { names, rights, attachedTables } = context;
  const place = names.attached(schema);
  if (place) {
    rights.check('select', place.attachment, schema?.offset);
    return attachedTables.tables(place, await attachedTables.schema(place));
  }
  const [builtIn] = schema ? names.schemasFor({ schema }) : [];
  const schemas = schema ? [builtIn ?? names.schema(schema).name] : names.visibleSchemas();
  return schemas
    .flatMap((each) => names.relationsIn(each))
    .filter((relation) => (relation.kind === 'system' ? schema : rights.sees(relation)))
    .map(({ name }) => name);
}
