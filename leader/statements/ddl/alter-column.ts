import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { isInteger, isNested, type SqlType, sameType } from '../../../shared/types/sql-type.ts';
import { widenTypes } from '../../../shared/types/widen.ts';
import type { Constraint, TableDefinition } from '../../catalog/objects.ts';
import { declaredType } from '../../catalog/spelling.ts';
import { distKeyOf } from '../../catalog/stored-columns.ts';
import type { Name } from '../../sql/ast.ts';
import type { AlterationOf } from '../../sql/ast-ddl.ts';
import { unsupported } from '../../sql/errors.ts';
import { columnNamed, findColumn } from '../column-names.ts';
import type { StatementContext } from '../context.ts';
import { defaultText, defineColumn, storedType, withChangedColumn, withColumn } from './columns.ts';
import { withConstraints } from './constraints.ts';
import {
  dropForeignKeys,
  dropRelations,
  foreignKeysTo,
  stillNeeded,
  viewsReading,
} from './dependents.ts';

export async function addColumn(
  table: TableDefinition,
  { column, constraints, ifNotExists }: AlterationOf<'addColumn'>,
  context: StatementContext,
): Promise<TableDefinition> {
  if (ifNotExists && findColumn(table, column.name)) return table;
  const wider = withColumn(table, await defineColumn(column, context), column.name.offset);
  return withConstraints(wider, constraints, context.names);
}

/** The table's own indexes and constraints on the column go with it. */
export function dropColumn(
  table: TableDefinition,
  { name, ifExists, cascade }: AlterationOf<'dropColumn'>,
  { transaction }: StatementContext,
): TableDefinition {
  if (ifExists && !findColumn(table, name)) return table;
  const { id } = columnNamed(table, name);
  checkDroppable(table, id, name);
  const refersToIt = ({ references }: Constraint) =>
    references?.table === table.id && references.columns.includes(id);
  const { catalog } = transaction;
  const views = viewsReading(catalog, table.id, id);
  const keys = foreignKeysTo(catalog, table.id).filter(({ constraint }) => refersToIt(constraint));
  if (views.length + keys.length > 0 && !cascade) {
    throw stillNeeded(`drop column "${name.text}" of table "${table.name}"`, views, keys);
  }
  dropRelations(transaction, views, 'cascade');
  dropForeignKeys(transaction, keys);
  return {
    ...table,
    columns: table.columns.filter((column) => column.id !== id),
    constraints: table.constraints.filter(
      (each) => !each.columns.includes(id) && !refersToIt(each),
    ),
    indexes: table.indexes.filter(({ columns }) => !columns.includes(id)),
  };
}

function checkDroppable(table: TableDefinition, id: number, { text, offset }: Name): void {
  const refusal = (why: string, hint: string) =>
    new ShoalError('featureNotSupported', `cannot drop column "${text}": ${why}`, { offset, hint });
  const { sortKey, columns } = table;
  if (columns.length === 1) throw refusal("it is the table's only column", 'Drop the table.');
  if (distKeyOf(table) === id) {
    throw refusal('it is the DISTKEY', 'First use ALTER DISTKEY or ALTER DISTSTYLE.');
  }
  if (sortKey.includes(id)) throw refusal('it is in the SORTKEY', 'First use ALTER SORTKEY.');
}

/** A VARCHAR may also become shorter, if its values fit. */
export function setType(
  table: TableDefinition,
  { name, type }: AlterationOf<'setType'>,
  { transaction }: StatementContext,
): TableDefinition {
  const column = columnNamed(table, name);
  const changed = { ...column, ...storedType(type) };
  const [from, to] = [declaredType(column), declaredType(changed)];
  if (from === to) return table;
  if (!holdsEveryValue(changed.type, column.type)) {
    const hint = 'A column can only be widened. Add a new one, fill it by UPDATE, and drop this.';
    throw unsupported(`changing column "${column.name}" from ${from} to ${to}`, name.offset, hint);
  }
  if (column.identity && !isInteger(changed.type)) {
    throw unsupported(`an identity column of type ${to}`, name.offset);
  }
  const views = viewsReading(transaction.catalog, table.id, column.id);
  if (views.length === 0) return withChangedColumn(table, changed);
  const hint = 'Drop the view first, or make it WITH NO SCHEMA BINDING.';
  throw stillNeeded(`change the type of column "${column.name}"`, views, [], hint);
}

function holdsEveryValue(to: SqlType, from: SqlType): boolean {
  const wider = widenTypes(to, from);
  return !isNested(from) && wider !== undefined && sameType(wider, to);
}

export async function setDefault(
  table: TableDefinition,
  { name, value }: AlterationOf<'setDefault'>,
  context: StatementContext,
): Promise<TableDefinition> {
  const column = columnNamed(table, name);
  if (column.identity) throw unsupported('changing the default of an identity column', name.offset);
  const text = value && (await defaultText(value, column, context));
  return withChangedColumn(table, { ...column, default: text });
}

export function setNotNull(
  table: TableDefinition,
  { name, notNull }: AlterationOf<'setNotNull'>,
): TableDefinition {
  return withChangedColumn(table, { ...columnNamed(table, name), required: notNull });
}
