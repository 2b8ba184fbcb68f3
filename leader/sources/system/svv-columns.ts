import { INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import { allRelations } from '../../catalog/catalog-view.ts';
import { DATABASE } from '../../catalog/objects.ts';
import { declaredDefault, postgresType } from '../../catalog/spelling.ts';
import type { PgColumn } from '../../postgres/catalog.ts';
import { columnsOfView } from './load-details.ts';
import { type SystemState, systemTable } from './system-table.ts';

async function allColumns(state: SystemState) {
  const relations = allRelations(state.transaction.catalog).filter((each) =>
    state.rights.sees(each),
  );
  const lists = await Promise.all(
    relations.map((each) => (each.kind === 'table' ? each.columns : columnsOfView(each, state))),
  );
  return relations.flatMap((relation, at) =>
    lists[at].map((column: PgColumn, index) => ({ ...column, relation, position: index + 1 })),
  );
}

export const SVV_COLUMNS = systemTable('svv_columns', allColumns, [
  ['table_catalog', VARCHAR, () => DATABASE],
  ['table_schema', VARCHAR, ({ relation }) => relation.schema],
  ['table_name', VARCHAR, ({ relation }) => relation.name],
  ['column_name', VARCHAR, ({ name }) => name],
  ['ordinal_position', INTEGER, ({ position }) => position],
  ['column_default', VARCHAR, declaredDefault],
  ['is_nullable', VARCHAR, ({ required }) => (required ? 'NO' : 'YES')],
  ['data_type', VARCHAR, postgresType],
  ['character_maximum_length', INTEGER, ({ length }) => length],
  ['numeric_precision', INTEGER, ({ type }) => (type.kind === 'decimal' ? type.precision : null)],
  ['numeric_scale', INTEGER, ({ type }) => (type.kind === 'decimal' ? type.scale : null)],
  ['remarks', VARCHAR, ({ comment }) => comment],
]);
