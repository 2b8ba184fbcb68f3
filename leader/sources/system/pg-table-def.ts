import { BOOLEAN, INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import { postgresType } from '../../catalog/spelling.ts';
import { distKeyOf } from '../../catalog/stored-columns.ts';
import { type SystemState, systemTable } from './system-table.ts';

/** As in Redshift, it shows only the schemas on the search path. */
function visibleColumns({ names, rights }: SystemState) {
  return names
    .visibleSchemas()
    .flatMap((schema) => names.relationsIn(schema))
    .filter((relation) => relation.kind === 'table')
    .filter((table) => rights.sees(table))
    .flatMap((table) => table.columns.map((column) => ({ ...column, table })));
}

function sizedType(column: ColumnDefinition): string {
  const { type, length } = column;
  const size = type.kind === 'decimal' ? `${type.precision},${type.scale}` : length;
  return size === undefined ? postgresType(column) : `${postgresType(column)}(${size})`;
}

export const PG_TABLE_DEF = systemTable('pg_table_def', visibleColumns, [
  ['schemaname', VARCHAR, ({ table }) => table.schema],
  ['tablename', VARCHAR, ({ table }) => table.name],
  ['column', VARCHAR, ({ name }) => name],
  ['type', VARCHAR, sizedType],
  ['encoding', VARCHAR, ({ encoding = 'raw' }) => (encoding === 'raw' ? 'none' : encoding)],
  ['distkey', BOOLEAN, ({ id, table }) => distKeyOf(table) === id],
  ['sortkey', INTEGER, ({ id, table }) => table.sortKey.indexOf(id) + 1],
  ['notnull', BOOLEAN, ({ required }) => required],
]);
