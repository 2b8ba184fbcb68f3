import { randomUUID } from 'node:crypto';
import type { TableDefinition } from '../../catalog/objects.ts';
import type { CreateTable, Layout, LikeTable } from '../../sql/ast-ddl.ts';
import { adopt } from '../access/defaults.ts';
import type { StatementContext } from '../context.ts';
import { defineColumn, withColumn } from './columns.ts';
import { primaryKeyOf, withConstraints } from './constraints.ts';
import { dropRelations } from './dependents.ts';
import { withLayout } from './layout.ts';
import { type Place, placeOf } from './new-name.ts';

export async function createTable(
  statement: CreateTable,
  context: StatementContext,
): Promise<void> {
  const place = placeOf('table', statement, context);
  if (place) putTable(await defineTable(statement, place, context), place, context);
}

export async function defineTable(
  statement: CreateTable,
  place: Place,
  context: StatementContext,
): Promise<TableDefinition> {
  let table = emptyTable(place);
  for (const item of statement.columns) {
    table =
      'like' in item
        ? withColumnsLike(table, item, await modelOf(item, context))
        : withColumn(table, await defineColumn(item, context), item.name.offset);
  }
  table = withLayout(table, statement.layout);
  table = withConstraints(table, statement.constraints, context.names);
  const key = primaryKeyOf(table)?.columns ?? [];
  const columns = table.columns.map((column) =>
    key.includes(column.id) ? { ...column, required: true } : column,
  );
  return { ...table, columns };
}

export function emptyTable({ schema, name }: Place): TableDefinition {
  return {
    kind: 'table',
    id: randomUUID(),
    schema,
    name,
    columns: [],
    lastFieldId: 0,
    distribution: { style: 'auto' },
    sortKey: [],
    constraints: [],
    indexes: [],
  };
}

export function putTable(
  table: TableDefinition,
  { replaced }: Place,
  context: StatementContext,
): void {
  const { transaction } = context;
  if (replaced) dropRelations(transaction, [replaced], 'replace');
  transaction.put(table);
  adopt(table, context);
}

async function modelOf({ like }: LikeTable, context: StatementContext): Promise<TableDefinition> {
  const place = context.names.attached(like.schema);
  if (!place) return context.findTable(like, 'select');
  context.rights.check('select', place.attachment, like.offset);
  return (await context.attachedTables.table(place, like.name)).definition;
}

/** As in Redshift, the layout and NOT NULL carry over, and keys do not. */
function withColumnsLike(
  table: TableDefinition,
  { like, withDefaults }: LikeTable,
  model: TableDefinition,
): TableDefinition {
  const { offset } = like;
  const widened = model.columns.reduce((current, column) => {
    const { comment: _, default: value, identity, ...plain } = column;
    // A staging table must be able to take the identities of the table that it is like.
    const defaults = { default: value, identity: identity && { ...identity, byDefault: true } };
    return withColumn(current, withDefaults ? { ...plain, ...defaults } : plain, offset);
  }, table);

  const namesOf = (fields: readonly number[]) =>
    fields.flatMap((field) =>
      model.columns.filter(({ id }) => id === field).map(({ name }) => ({ text: name, offset })),
    );
  const { distribution } = model;
  const layout: Layout = {
    style: distribution.style,
    distKey: distribution.style === 'key' ? namesOf([distribution.column])[0] : undefined,
    sortKey: namesOf(model.sortKey),
  };
  return withLayout(widened, layout);
}
