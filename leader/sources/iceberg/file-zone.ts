import type { ContentFile, Field } from '../../../shared/formats/iceberg/model.ts';
import { partitionZone } from '../../../shared/formats/iceberg/partition-zone.ts';
import { UNKNOWN_ZONE, type Value, type Zone } from '../../../shared/pruning/zone.ts';
import { compareDatums } from '../../../shared/types/compare.ts';
import { isFloat, isNested } from '../../../shared/types/sql-type.ts';

/** What a manifest's counts and bounds say of one column of a file. */
export function measuredZone(
  { metrics, rows }: ContentFile,
  { id, type }: Pick<Field, 'id' | 'type'>,
): Zone {
  const known = metrics.get(id);
  if (!known || isNested(type)) return UNKNOWN_ZONE;
  return {
    min: known.lower,
    max: known.upper,
    mayHaveNull: known.nullCount !== 0,
    mayHaveValue: known.nullCount !== rows,
    omitsNaN: isFloat(type) && known.nanCount !== 0,
  };
}

/** `sign` is 1 for the greater and -1 for the lesser. */
function tighter(a: Value | undefined, b: Value | undefined, sign: 1 | -1): Value | undefined {
  if (a === undefined || b === undefined) return a ?? b;
  return compareDatums(a, b) * sign >= 0 ? a : b;
}

/** Of rows that both zones describe. Floats have no transform but identity, which needs no other. */
export function intersect(a: Zone, b: Zone): Zone {
  return {
    min: tighter(a.min, b.min, 1),
    max: tighter(a.max, b.max, -1),
    mayHaveNull: a.mayHaveNull && b.mayHaveNull,
    mayHaveValue: a.mayHaveValue && b.mayHaveValue,
    omitsNaN: a.omitsNaN || b.omitsNaN,
    members: a.members ?? b.members,
  };
}

export function identityOf({ partition }: ContentFile, fieldId: number) {
  return partition.find(
    ({ sourceId, transform }) => sourceId === fieldId && transform.kind === 'identity',
  );
}

/** What its partition says of one column of a file, within what its metrics say. */
export function fileZone(file: ContentFile, field: Field, measured: Zone): Zone {
  const identity = identityOf(file, field.id);
  if (identity) return partitionZone(identity, field.type);
  return file.partition
    .filter(({ sourceId }) => sourceId === field.id)
    .reduce((zone, part) => intersect(zone, partitionZone(part, field.type)), measured);
}
