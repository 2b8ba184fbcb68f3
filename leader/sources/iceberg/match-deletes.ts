// Which delete files apply to which data file, by the spec's rules of sequence and partition.

import {
  DELETED_PATH_ID,
  type Field,
  type LiveFile,
} from '../../../shared/formats/iceberg/model.ts';
import { transformName } from '../../../shared/formats/iceberg/transforms.ts';
import type { Value, Zone } from '../../../shared/pruning/zone.ts';
import { compareDatums } from '../../../shared/types/compare.ts';
import { groupFiles } from '../../tables/live-files.ts';
import { measuredZone } from './file-zone.ts';

const UNPARTITIONED = '[]';

function partitionKey({ partition }: LiveFile): string {
  const parts = partition
    .filter(({ transform }) => transform.kind !== 'void')
    .map(({ sourceId, transform, value }) => [
      sourceId,
      transformName(transform),
      value === null ? null : Object.is(value, -0) ? '-0' : String(value),
    ]);
  return JSON.stringify(parts);
}

function mayBeInOrder(low: Value | undefined, high: Value | undefined): boolean {
  return low === undefined || high === undefined || compareDatums(low, high) <= 0;
}

/** To an equality delete, NULL equals NULL. */
function mayShareValue(a: Zone, b: Zone): boolean {
  if ((a.mayHaveNull && b.mayHaveNull) || a.omitsNaN || b.omitsNaN) return true;
  return (
    a.mayHaveValue && b.mayHaveValue && mayBeInOrder(a.min, b.max) && mayBeInOrder(b.min, a.max)
  );
}

function mayApply(deletes: LiveFile, data: LiveFile, fields: readonly Field[]): boolean {
  const { equalityIds } = deletes;
  if (equalityIds) {
    const mayMeet = (field: Field) =>
      !equalityIds.includes(field.id) ||
      mayShareValue(measuredZone(deletes, field), measuredZone(data, field));
    return data.sequence < deletes.sequence && fields.every(mayMeet);
  }
  const { lower, upper } = deletes.metrics.get(DELETED_PATH_ID) ?? {};
  const path = data.recordedPath;
  return (
    data.sequence <= deletes.sequence && mayBeInOrder(lower, path) && mayBeInOrder(path, upper)
  );
}

/** Position deletes that name one data file are found by its path, and others by their partition. */
function scopeOf(deletes: LiveFile): string {
  const { lower, upper } = deletes.metrics.get(DELETED_PATH_ID) ?? {};
  return typeof lower === 'string' && lower === upper ? `path ${lower}` : partitionKey(deletes);
}

/** `keyFields` are those by whose metrics an equality delete may be ruled out. */
export function deleteMatcher(
  deletes: readonly LiveFile[],
  keyFields: readonly Field[],
): (data: LiveFile) => LiveFile[] {
  if (deletes.length === 0) return () => [];
  const byScope = groupFiles(deletes, scopeOf);
  return (data) =>
    [...new Set([`path ${data.recordedPath}`, partitionKey(data), UNPARTITIONED])]
      .flatMap((scope) => byScope.get(scope) ?? [])
      .filter((file) => mayApply(file, data, keyFields));
}
