// CREATE and DROP of an attachment's tables and schemas.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Definer } from '../../attach/attached-catalog.ts';
import { Binder, bind } from '../../bind/binder.ts';
import { onlyTable } from '../../bind/names.ts';
import { explainNoPlan } from '../../explain/explain.ts';
import type { AttachedSchema } from '../../session/names.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { ExplainMode, Name } from '../../sql/ast.ts';
import type { CreateSchema, CreateTable, CreateTableAs, Drop } from '../../sql/ast-ddl.ts';
import { unsupported } from '../../sql/errors.ts';
import type { StatementContext } from '../context.ts';
import { defineTable } from '../ddl/create-table.ts';
import { defineTableAs } from '../ddl/create-table-as.ts';
import { checkedName } from '../ddl/new-name.ts';
import { noteSkipped } from '../ddl/skipping.ts';

export type Defining = CreateTable | CreateTableAs | CreateSchema | Drop;

interface Target {
  readonly definer: Definer;
  readonly place: AttachedSchema;
  readonly context: StatementContext;
}

export async function defineAttached(
  statement: Defining,
  place: AttachedSchema,
  context: StatementContext,
  mode?: ExplainMode,
): Promise<StatementResult> {
  const { name, type } = place.attachment;
  const { definer } = await context.attachedTables.catalogOf(place.attachment);
  if (!definer) {
    const message = `CREATE and DROP are not supported on the attached database "${name}"`;
    throw new ShoalError('featureNotSupported', message, { hint: `Run them in ${type} itself.` });
  }
  const target = { definer, place, context };
  if (statement.kind === 'createSchema') await createSchema(statement, target);
  else if (statement.kind !== 'drop') return createTable(statement, target, mode);
  else await (statement.object === 'schema' ? dropSchema : dropTable)(statement, target);
  return NO_RESULT;
}

async function createTable(
  statement: CreateTable | CreateTableAs,
  target: Target,
  mode?: ExplainMode,
): Promise<StatementResult> {
  const { definer, place, context } = target;
  const { name, offset } = statement.name;
  if (statement.temporary) throw unsupported('a temporary table in an attachment', offset);
  const noRows = mode ? explainNoPlan('No rows to write', mode, context.execution) : NO_RESULT;
  const schema = await context.attachedTables.schema(place);
  const taken = await findTable(schema, name, target);
  if (taken !== undefined) {
    if (statement.ifExists === 'replace') {
      throw unsupported('OR REPLACE of an attached table', offset, 'Drop it first.');
    }
    const message = `table "${place.attachment.name}.${schema}.${taken}" already exists`;
    if (statement.ifExists === 'fail') throw new ShoalError('duplicateTable', message, { offset });
    noteSkipped(context, 'table', taken, 'already exists');
    return noRows;
  }

  const at = { schema, name: checkedName(name), replaced: undefined };
  if (statement.kind === 'createTable') {
    return definer.createTable(await defineTable(statement, at, context), undefined, context);
  }
  const bound = bind(statement.query, await context.bindContext());
  const table = defineTableAs(statement, at, bound);
  if (!statement.withData) {
    if (!mode || mode.kind === 'analyze') await definer.createTable(table, undefined, context);
    return noRows;
  }
  const binder = new Binder(await context.bindContext([]));
  const rows = { binder, query: bound.query, columns: table.columns, mode };
  return definer.createTable(table, rows, context);
}

async function dropTable({ names: [{ name }], ifExists }: Drop, target: Target): Promise<void> {
  const { definer, place, context } = target;
  const schema = await context.attachedTables.findSchema(place);
  const table = schema && (await findTable(schema, name, target));
  if (schema && table) return definer.dropTable(schema, table, context.attached);
  if (!ifExists) throw await context.attachedTables.missing(place, name);
  noteSkipped(context, 'table', name.text, 'does not exist');
}

async function findTable(schema: string, name: Name, { place, context }: Target) {
  const tables = await context.attachedTables.tables(place, schema);
  return onlyTable(tables, name, (each) => each);
}

async function createSchema(
  { name, owner, ifNotExists }: CreateSchema,
  { definer, place, context }: Target,
): Promise<void> {
  if (owner) throw unsupported('an owner for an attached schema', owner.offset);
  const taken = await context.attachedTables.findSchema(place);
  if (taken === undefined) return definer.createSchema(checkedName(name), context.attached);
  if (ifNotExists) return noteSkipped(context, 'schema', taken, 'already exists');
  const message = `schema "${place.attachment.name}.${taken}" already exists`;
  throw new ShoalError('duplicateSchema', message, { offset: name.offset });
}

async function dropSchema(
  { names: [{ name }], ifExists, cascade }: Drop,
  { definer, place, context }: Target,
): Promise<void> {
  if (cascade) {
    throw unsupported('CASCADE on an attached schema', name.offset, 'Drop its tables first.');
  }
  const { attachedTables } = context;
  const schema = await (ifExists ? attachedTables.findSchema(place) : attachedTables.schema(place));
  if (schema !== undefined) return definer.dropSchema(schema, context.attached);
  noteSkipped(context, 'schema', name.text, 'does not exist');
}
