// What a partition says of the column that it was made from. As a zone, it lets one test serve
// literals and join keys, through every transform.

import {
  type Members,
  type SortedValues,
  UNKNOWN_ZONE,
  type Zone,
  zoneOfValue,
} from '../../pruning/zone.ts';
import type { SqlType } from '../../types/sql-type.ts';
import { bucketOf, canBucket } from './bucket.ts';
import type { PartitionValue, Transform } from './model.ts';
import { sourceBounds } from './transforms.ts';

/** The buckets that a list of values falls in. One list is held against many files. */
const reached = new WeakMap<SortedValues, Map<string, readonly number[]>>();

function bucketsOf(values: SortedValues, type: SqlType, count: number): readonly number[] {
  const key = `${type.kind} ${count}`;
  const known = reached.get(values) ?? new Map<string, readonly number[]>();
  const kept = known.get(key);
  if (kept) return kept;
  const found = new Set<number>();
  for (let index = 0; index < values.length && found.size < count; index++) {
    const value = values.at(index);
    if (value !== undefined) found.add(bucketOf(value, type, count));
  }
  const buckets = [...found];
  reached.set(values, known.set(key, buckets));
  return buckets;
}

/** The zone of a column of `type`, given the zone of what the transform makes of it. */
export function sourceZone(transform: Transform, type: SqlType, results: Zone): Zone {
  if (transform.kind === 'identity') return results;
  if (transform.kind === 'void' || transform.kind === 'unknown') return UNKNOWN_ZONE;
  const { min, max, mayHaveNull, mayHaveValue } = results;
  const zone = { mayHaveNull, mayHaveValue, omitsNaN: false };
  if (min === undefined || max === undefined) return zone;
  if (transform.kind !== 'bucket') return { ...zone, ...sourceBounds(transform, type, min, max) };
  if (!canBucket(type)) return zone;
  const isWithin = (bucket: number) => Number(min) <= bucket && bucket <= Number(max);
  const members: Members = {
    mayHaveAnyOf: (values) => bucketsOf(values, type, transform.count).some(isWithin),
  };
  return { ...zone, members };
}

/** The zone of the source column, of `type`, in a file of that partition. */
export function partitionZone({ transform, value }: PartitionValue, type: SqlType): Zone {
  return sourceZone(transform, type, zoneOfValue(value));
}
