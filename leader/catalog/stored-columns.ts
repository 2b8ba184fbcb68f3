// A table's columns as its files know them.

import { canBucket } from '../../shared/formats/iceberg/bucket.ts';
import type { Field } from '../../shared/formats/iceberg/model.ts';
import type { ColumnDefinition, TableDefinition } from './objects.ts';

/** The field id of the DISTKEY, if there is one. */
export function distKeyOf({ distribution }: TableDefinition): number | undefined {
  return distribution.style === 'key' ? distribution.column : undefined;
}

/** The DISTKEY, if rows can be bucketed by it. */
export function bucketColumn(table: TableDefinition) {
  const key = distKeyOf(table);
  return table.columns.find(({ id, type }) => id === key && canBucket(type));
}

/** Without what only the catalog needs, since they travel to the nodes. */
export function fieldsOf(columns: readonly ColumnDefinition[]): Field[] {
  return columns.map(({ id, name, type, required, children }) => ({
    id,
    name,
    type,
    required,
    children,
  }));
}
