// A table's schemas, partition specs and sort orders follow its definition, and its files.

import {
  FIRST_PARTITION_FIELD_ID,
  type PartitionSpec,
  type TableMetadata,
} from '../../shared/formats/iceberg/metadata.ts';
import type { ContentFile } from '../../shared/formats/iceberg/model.ts';
import { sameFields } from '../../shared/formats/iceberg/schema.ts';
import type { TableDefinition } from '../catalog/objects.ts';
import { bucketColumn } from '../catalog/stored-columns.ts';

/** The current schema is the last. Specs and orders are numbered by their places. */
export type Layout = Pick<
  TableMetadata,
  | 'lastFieldId'
  | 'schemas'
  | 'currentSchemaId'
  | 'specs'
  | 'defaultSpecId'
  | 'lastPartitionId'
  | 'sortOrders'
  | 'defaultSortOrderId'
>;

/** `sourceId` is the field that rows are bucketed by, if any is. */
export function specIdOf(specs: readonly PartitionSpec[], sourceId: number | undefined): number {
  return specs.findIndex(({ fields }) => fields.at(0)?.sourceId === sourceId);
}

export function evolveLayout(
  before: Layout | undefined,
  table: TableDefinition,
  added: readonly ContentFile[],
  bucketCount: number,
): Layout {
  const schemas = [...(before?.schemas ?? [])];
  const specs = [...(before?.specs ?? [])];
  const sortOrders = [...(before?.sortOrders ?? [{ id: 0, sortedBy: [] }])];
  let currentSchemaId = before?.currentSchemaId ?? -1;
  let lastPartitionId = before?.lastPartitionId ?? FIRST_PARTITION_FIELD_ID - 1;

  function specId(sourceId: number | undefined): number {
    const known = specIdOf(specs, sourceId);
    if (known >= 0) return known;
    const name = `${table.columns.find(({ id }) => id === sourceId)?.name}_bucket`;
    const transform = { kind: 'bucket', count: bucketCount } as const;
    const fields =
      sourceId === undefined ? [] : [{ id: ++lastPartitionId, name, sourceId, transform }];
    return specs.push({ id: specs.length, fields }) - 1;
  }

  function orderId(sortedBy: readonly number[]): number {
    const known = sortOrders.findIndex((order) => order.sortedBy.join() === sortedBy.join());
    return known >= 0 ? known : sortOrders.push({ id: sortOrders.length, sortedBy }) - 1;
  }

  if (!sameFields(schemas.at(-1)?.fields ?? [], table.columns)) {
    schemas.push({ id: ++currentSchemaId, fields: table.columns });
  }
  const defaultSpecId = specId(bucketColumn(table)?.id);
  const defaultSortOrderId = orderId(table.sortKey);
  for (const { partition, sortedBy } of added) {
    specId(partition.at(0)?.sourceId);
    orderId(sortedBy);
  }
  return {
    lastFieldId: table.lastFieldId,
    schemas,
    currentSchemaId,
    specs,
    defaultSpecId,
    lastPartitionId,
    sortOrders,
    defaultSortOrderId,
  };
}

export function sameLayout(a: Layout, b: Layout): boolean {
  return (
    a.currentSchemaId === b.currentSchemaId &&
    a.defaultSpecId === b.defaultSpecId &&
    a.defaultSortOrderId === b.defaultSortOrderId
  );
}
