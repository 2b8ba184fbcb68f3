import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import {
  type ColumnDefinition,
  DATABASE,
  type Relation,
  type ViewDefinition,
} from '../../catalog/objects.ts';
import { declaredDefault, postgresType } from '../../catalog/spelling.ts';
import { type SystemState, systemTable } from './system-table.ts';

type Described = Omit<ColumnDefinition, 'id' | 'children'>;

async function allColumns(state: SystemState) {
  const { catalog } = state.transaction;
  const relations: Relation[] = [...catalog.all('table'), ...catalog.all('view')].filter((each) =>
    state.rights.sees(each),
  );
  const lists = await Promise.all(
    relations.map((each) => (each.kind === 'table' ? each.columns : columnsOfView(each, state))),
  );
  return relations.flatMap((relation, at) =>
    lists[at].map((column: Described, index) => ({ ...column, relation, position: index + 1 })),
  );
}

/** A view whose files or tables are missing has no columns to show. */
async function columnsOfView(view: ViewDefinition, state: SystemState): Promise<Described[]> {
  const columns = await state.viewColumns(view).catch((error) => {
    if (error instanceof ShoalError && error.condition !== 'queryCanceled') return [];
    throw error;
  });
  return columns.map(({ name, type }) => {
    const comment = view.columnComments?.find(({ column }) => column === name)?.text;
    return { name, type, required: false, comment };
  });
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
