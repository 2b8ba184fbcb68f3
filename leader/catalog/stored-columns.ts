// A table's columns as its files know them.

import { canBucket } from '../../shared/formats/iceberg/bucket.ts';
import type { Field } from '../../shared/formats/iceberg/model.ts';
import type { ColumnDefinition, TableDefinition } from './objects.ts';

/** The DISTKEY, if rows can be bucketed by it. */
export function bucketColumn({ columns, distribution }: TableDefinition) {
  if (distribution.style !== 'key') return undefined;
  return columns.find(({ id, type }) => id === distribution.column && canBucket(type));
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
