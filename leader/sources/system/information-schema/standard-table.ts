import { VARCHAR } from '../../../../shared/types/sql-type.ts';
import { DATABASE, INFORMATION_SCHEMA } from '../../../catalog/objects.ts';
import { securableOf } from '../../../postgres/catalog.ts';
import type { PgRelation } from '../../../postgres/objects.ts';
import {
  type SystemColumn,
  type SystemState,
  type SystemTable,
  systemTable,
} from '../system-table.ts';

export function inInformationSchema(table: SystemTable): SystemTable {
  return { ...table, schema: INFORMATION_SCHEMA };
}

export const standardTable: typeof systemTable = (...parts) =>
  inInformationSchema(systemTable(...parts));

export const yesOrNo = (truth: unknown) => (truth ? 'YES' : 'NO');

/** Whether the user owns it or has any privilege on it. */
export function isShown(relation: PgRelation, { rights }: SystemState): boolean {
  const securable = securableOf(relation);
  return !securable || rights.sees(securable);
}

/** The three columns that name an object, such as `table_catalog`, `table_schema` and `table_name`. */
export function nameColumns<Item>(
  prefix: string,
  objectOf: (item: Item) => Pick<PgRelation, 'schema' | 'name'> | undefined,
): SystemColumn<Item>[] {
  return [
    [`${prefix}_catalog`, VARCHAR, (item) => objectOf(item) && DATABASE],
    [`${prefix}_schema`, VARCHAR, (item) => objectOf(item)?.schema.name],
    [`${prefix}_name`, VARCHAR, (item) => objectOf(item)?.name],
  ];
}
