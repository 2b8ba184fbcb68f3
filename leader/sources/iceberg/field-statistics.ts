import type { PartitionField } from '../../../shared/formats/iceberg/metadata.ts';
import type { ContentFile, Field } from '../../../shared/formats/iceberg/model.ts';
import type { Zone } from '../../../shared/pruning/zone.ts';
import { isNested } from '../../../shared/types/sql-type.ts';
import type { ColumnStatistics } from '../../plan/table-source.ts';
import { boundsOver } from '../table-statistics.ts';
import { identityOf } from './file-zone.ts';

/** One column in one data file. */
export interface FilePart {
  readonly file: ContentFile;
  readonly zone: Zone;
}

/** Whether a join's keys can rule out whole files. */
export function partitioning(
  partitions: readonly Pick<PartitionField, 'sourceId' | 'transform'>[],
  { id }: Field,
): ColumnStatistics {
  const kinds = new Set(partitions.flatMap((it) => (it.sourceId === id ? it.transform.kind : [])));
  kinds.delete('void');
  kinds.delete('unknown');
  return { isBucketed: kinds.delete('bucket'), isPartition: kinds.size > 0 };
}

function countNulls(parts: readonly FilePart[], field: Field): number | undefined {
  let total = 0;
  for (const { file, zone } of parts) {
    if (!zone.mayHaveNull || field.required) continue;
    const nulls = zone.mayHaveValue ? file.metrics.get(field.id)?.nullCount : file.rows;
    if (nulls === undefined) return undefined;
    total += nulls;
  }
  return total;
}

function storedBytes(parts: readonly FilePart[], { id }: Field): number | undefined {
  let [bytes, rows] = [0, 0];
  for (const { file } of parts) {
    const size = file.metrics.get(id)?.bytes;
    if (size === undefined) continue;
    bytes += size;
    rows += file.rows;
  }
  return rows > 0 ? bytes / rows : undefined;
}

/** What the manifests tell of a column. Deleted rows still count. */
export function fieldStatistics(parts: readonly FilePart[], field: Field): ColumnStatistics {
  if (isNested(field.type)) return {};
  const identities = parts.map(({ file }) => identityOf(file, field.id)?.value);
  const values = identities.includes(undefined) ? [] : identities.filter((value) => value !== null);
  return {
    ...boundsOver(parts.map(({ zone }) => zone)),
    nullCount: countNulls(parts, field),
    storedBytes: storedBytes(parts, field),
    distinctCount: new Set(values.map(String)).size || undefined,
  };
}
