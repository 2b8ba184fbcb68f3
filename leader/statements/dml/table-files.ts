// How a table's definition shapes its new files, and what the table is told of them.

import type { ContentFile, LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { FileLayout } from '../../../shared/task/file-format.ts';
import type { WrittenFile } from '../../../shared/task/write-spec.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { bucketColumn, fieldsOf } from '../../catalog/stored-columns.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import type { DeleteTarget, InsertTarget } from '../../plan/write.ts';

export function layoutOf(table: TableDefinition, sortedBy: readonly number[]): FileLayout {
  const indexes = table.indexes.flatMap(({ kind, columns }) =>
    columns.map((field) => ({ field, kind })),
  );
  return {
    format: { kind: 'parquet', codec: 'snappy', iceberg: true, sortedBy, indexes },
    fields: fieldsOf(table.columns),
  };
}

/** A delete file belongs to one partition. That of NULL keys comes after the buckets. */
export function deleteGroup({ partition }: LiveFile, bucketCount: number): number {
  return partition.length === 0 ? 0 : Number(partition[0].value ?? bucketCount);
}

export function contentFile(
  { path, size, rows, group, metrics }: WrittenFile,
  target: InsertTarget | DeleteTarget,
  table: TableDefinition,
  { bucketCount: count }: Transaction,
): ContentFile {
  const key = bucketColumn(table);
  const value = typeof group === 'number' && group < count ? BigInt(group) : null;
  const format = target.kind === 'insert' ? target.layout.format : undefined;
  return {
    content: format ? 'data' : 'positionDeletes',
    path,
    size,
    rows,
    partition: key ? [{ sourceId: key.id, transform: { kind: 'bucket', count }, value }] : [],
    metrics,
    sortedBy: format?.kind === 'parquet' ? format.sortedBy : [],
  };
}
