import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { allRelations } from '../../catalog/catalog-view.ts';
import { DATABASE, type Relation, TEMPORARY_SCHEMA } from '../../catalog/objects.ts';
import { systemTable } from './system-table.ts';

function tableType({ kind, schema }: Relation): string {
  if (kind === 'view') return 'VIEW';
  return schema === TEMPORARY_SCHEMA ? 'LOCAL TEMPORARY' : 'BASE TABLE';
}

export const SVV_TABLES = systemTable<Relation>(
  'svv_tables',
  ({ transaction: { catalog }, rights }) =>
    allRelations(catalog).filter((each) => rights.sees(each)),
  [
    ['table_catalog', VARCHAR, () => DATABASE],
    ['table_schema', VARCHAR, ({ schema }) => schema],
    ['table_name', VARCHAR, ({ name }) => name],
    ['table_type', VARCHAR, tableType],
    ['remarks', VARCHAR, ({ comment }) => comment],
  ],
);
