// Between Shoal's definition of a table and a catalog's.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { allFields } from '../../../shared/formats/iceberg/fields.ts';
import {
  FIRST_PARTITION_FIELD_ID,
  partitionFieldsJson,
  sortOrderJson,
} from '../../../shared/formats/iceberg/metadata.ts';
import { type SchemaField, schemaJson } from '../../../shared/formats/iceberg/schema.ts';
import { quoteLiteral } from '../../../shared/runtime/scalar/quoting.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { typeName } from '../../../shared/types/sql-type.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { bucketColumn } from '../../catalog/stored-columns.ts';
import type { LoadedTable } from './loaded-table.ts';

function columnOf({ writeDefault, initialDefault: _, ...field }: SchemaField): ColumnDefinition {
  if (writeDefault === undefined || writeDefault === null) return field;
  return { ...field, default: quoteLiteral(formatDatum(writeDefault, field.type)) };
}

/** Without keys: partitions and sort orders can say more than they can. */
export function definitionOf({ identifier, metadata, schema }: LoadedTable): TableDefinition {
  return {
    kind: 'table',
    id: metadata.uuid,
    schema: identifier.namespace.join('.'),
    name: identifier.name,
    columns: schema.fields.map(columnOf),
    lastFieldId: metadata.lastFieldId,
    distribution: { style: 'auto' },
    sortKey: [],
    constraints: [],
    indexes: [],
  };
}

/** A warehouse table keeps these in Shoal's catalog. Here they would be lost. */
function checkStorable(column: ColumnDefinition): void {
  const refusal = (what: string, hint?: string) => {
    const message = `column "${column.name}" has ${what}, which an Iceberg catalog cannot store`;
    return new ShoalError('featureNotSupported', message, { hint });
  };
  if (column.identity) throw refusal('an identity');
  if (column.default !== undefined) throw refusal('a default');
  for (const { type } of allFields([column])) {
    if (type.kind !== 'interval' && type.kind !== 'timestamp_ns') continue;
    const other = type.kind === 'interval' ? 'VARCHAR' : 'TIMESTAMP';
    throw refusal(`the type ${typeName(type)}`, `Use ${other}.`);
  }
}

/** The body of a request to create it. The catalog may number its fields afresh. */
export function creationRequest(table: TableDefinition, bucketCount: number): object {
  table.columns.forEach(checkStorable);
  const key = bucketColumn(table);
  const transform = { kind: 'bucket', count: bucketCount } as const;
  const fields = key
    ? [{ id: FIRST_PARTITION_FIELD_ID, name: `${key.name}_bucket`, sourceId: key.id, transform }]
    : [];
  const { sortKey: sortedBy } = table;
  return {
    schema: schemaJson({ id: 0, fields: table.columns }),
    'partition-spec': { 'spec-id': 0, fields: partitionFieldsJson({ id: 0, fields }) },
    'write-order': sortOrderJson({ id: sortedBy.length > 0 ? 1 : 0, sortedBy }),
    properties: {},
  };
}
