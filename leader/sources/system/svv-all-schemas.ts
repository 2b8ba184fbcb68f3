import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { DATABASE } from '../../catalog/objects.ts';
import { systemTable } from './system-table.ts';

export const SVV_ALL_SCHEMAS = systemTable(
  'svv_all_schemas',
  ({ transaction, rights }) =>
    transaction.catalog.all('schema').filter((each) => rights.sees(each)),
  [
    ['database_name', VARCHAR, () => DATABASE],
    ['schema_name', VARCHAR, ({ name }) => name],
    ['schema_type', VARCHAR, () => 'local'],
    ['remarks', VARCHAR, ({ comment }) => comment],
  ],
);
