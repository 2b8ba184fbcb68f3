import type { FieldSummary, ManifestFile } from '../../../shared/formats/iceberg/manifest-list.ts';
import type { PartitionSpec } from '../../../shared/formats/iceberg/metadata.ts';
import type { Field } from '../../../shared/formats/iceberg/model.ts';
import { sourceZone } from '../../../shared/formats/iceberg/partition-zone.ts';
import { decodeBounds } from '../../../shared/formats/iceberg/single-value.ts';
import { resultType } from '../../../shared/formats/iceberg/transforms.ts';
import { UNKNOWN_ZONE, type Zone } from '../../../shared/pruning/zone.ts';
import { isFloat, type SqlType } from '../../../shared/types/sql-type.ts';
import { intersect } from './file-zone.ts';

function summaryZone(summary: FieldSummary, type: SqlType): Zone {
  const { lower, upper } = decodeBounds(summary.lower, summary.upper, type);
  return {
    min: lower,
    max: upper,
    mayHaveNull: summary.containsNull,
    // No bounds should mean no values, but some writers leave them out.
    mayHaveValue: true,
    omitsNaN: isFloat(type) && summary.containsNaN !== false,
  };
}

/** What a manifest list says of one column over all the files of a manifest. */
export function manifestZone(
  { specId, partitions }: Partial<Pick<ManifestFile, 'specId' | 'partitions'>>,
  specs: readonly PartitionSpec[],
  { id, type }: Field,
): Zone {
  const fields = specs.find((spec) => spec.id === specId)?.fields;
  if (!fields || fields.length !== partitions?.length) return UNKNOWN_ZONE;
  return fields
    .flatMap(({ sourceId, transform }, at) =>
      sourceId === id
        ? sourceZone(transform, type, summaryZone(partitions[at], resultType(transform, type)))
        : [],
    )
    .reduce(intersect, UNKNOWN_ZONE);
}
