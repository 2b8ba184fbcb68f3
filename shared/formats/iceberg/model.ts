// What Shoal keeps of an Iceberg table, whoever wrote it, in Shoal's own types and values.

import type { Value } from '../../pruning/zone.ts';
import type { Datum } from '../../types/datum.ts';
import { BIGINT, type SqlType, VARCHAR } from '../../types/sql-type.ts';

/** A column, or a part of a nested one. Files know it by `id`, which outlives any renaming. */
export interface Field {
  readonly id: number;
  readonly name: string;
  readonly type: SqlType;
  readonly required: boolean;
  /** A struct's fields, a list's element, or a map's key and value. */
  readonly children: readonly Field[];
  /** Of a BLOB whose values are all this long. */
  readonly fixedBytes?: number;
}

export type Transform =
  | { readonly kind: 'identity' | 'year' | 'month' | 'day' | 'hour' | 'void' | 'unknown' }
  | { readonly kind: 'bucket'; readonly count: number }
  | { readonly kind: 'truncate'; readonly width: number };

/** Every row of a file gives `value` when the transform is applied to the field `sourceId`. */
export interface PartitionValue {
  readonly sourceId: number;
  readonly transform: Transform;
  readonly value: Datum;
}

/** What is absent is unknown. */
export interface ColumnMetrics {
  readonly bytes?: number;
  readonly nullCount?: number;
  readonly nanCount?: number;
  /** Bounds on the values other than NULL and NaN. They need not be values themselves. */
  readonly lower?: Value;
  readonly upper?: Value;
}

/** A Parquet file of a table. It never changes. */
export interface ContentFile {
  readonly content: 'data' | 'positionDeletes' | 'equalityDeletes';
  /** Where it is now, absolute. */
  readonly path: string;
  readonly size: number;
  readonly rows: number;
  /** Empty if it is not partitioned. */
  readonly partition: readonly PartitionValue[];
  /** By field id. */
  readonly metrics: ReadonlyMap<number, ColumnMetrics>;
  /** The fields that its rows ascend by, NULLs last; empty if they are in no known order. */
  readonly sortedBy: readonly number[];
  /** The byte that each row group starts at, if its writer said. */
  readonly splitOffsets?: readonly number[];
  /** Of equality deletes: the fields that they match rows by. */
  readonly equalityIds?: readonly number[];
}

/** A file of one snapshot. */
export interface LiveFile extends ContentFile {
  /** What manifests and position deletes call it, which differs from `path` in a moved table. */
  readonly recordedPath: string;
  /** Its data sequence number, which decides the deletes that apply to it. */
  readonly sequence: number;
}

/** The two columns of a file of position deletes, whose rows ascend by both. */
export const DELETED_PATH_ID = 2147483546;
export const DELETED_POSITION_ID = 2147483545;

export const POSITION_DELETE_FIELDS: readonly Field[] = [
  { id: DELETED_PATH_ID, name: 'file_path', type: VARCHAR, required: true, children: [] },
  { id: DELETED_POSITION_ID, name: 'pos', type: BIGINT, required: true, children: [] },
];
