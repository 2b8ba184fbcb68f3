import { ShoalError } from '../../errors/shoal-error.ts';
import { bytesOf } from '../../memory/copy-bytes.ts';
import type { Datum } from '../../types/datum.ts';
import { parseDatum } from '../../types/parse.ts';
import { BIGINT, isFloat, type SqlType, VARCHAR } from '../../types/sql-type.ts';
import { readAvro } from '../avro/read-avro.ts';
import { decoding, Part } from './document.ts';
import { allFields } from './fields.ts';
import type { EntryStatus, ManifestFile } from './manifest-list.ts';
import type { PartitionSpec, TableMetadata } from './metadata.ts';
import {
  type ColumnMetrics,
  DELETED_PATH_ID,
  DELETED_POSITION_ID,
  type LiveFile,
  type PartitionValue,
} from './model.ts';
import { decodeBounds, decodeValue } from './single-value.ts';
import { resultType } from './transforms.ts';

/** By their numbers in a manifest. */
export const STATUSES = ['existing', 'added', 'deleted'] as const;
export const CONTENTS = ['data', 'positionDeletes', 'equalityDeletes'] as const;

export interface ManifestEntry {
  readonly status: EntryStatus;
  /** Of the snapshot that added the file, or deleted it. */
  readonly snapshotId: bigint;
  /** Of the snapshot that added the file. */
  readonly fileSequence: number;
  readonly file: LiveFile;
}

/** What it takes to make sense of a manifest. */
export type TableLayout = Pick<TableMetadata, 'schemas' | 'specs' | 'sortOrders'>;

/** The latest type of every field that the table has had, by id. */
export function fieldTypes({ schemas }: Pick<TableLayout, 'schemas'>): Map<number, SqlType> {
  const fields = schemas.toSorted((a, b) => a.id - b.id).flatMap(({ fields }) => allFields(fields));
  return new Map(fields.map(({ id, type }) => [id, type]))
    .set(DELETED_PATH_ID, VARCHAR)
    .set(DELETED_POSITION_ID, BIGINT);
}

/** Without a type, which a dropped column may no longer have, it can still be told from others. */
function partitionDatum(value: unknown, type: SqlType | undefined): Datum {
  if (typeof value === 'number' && (type ? isFloat(type) : !Number.isInteger(value))) return value;
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') {
    return BigInt(value);
  }
  if (typeof value === 'string') return type?.kind === 'uuid' ? parseDatum(value, type) : value;
  if (!(value instanceof Uint8Array)) return null;
  return (type && decodeValue(bytesOf(value), type)) ?? new Uint8Array(value);
}

function parsePartition(
  json: Part,
  spec: PartitionSpec,
  types: ReadonlyMap<number, SqlType>,
): PartitionValue[] {
  const values = [...json.map('partition').values()];
  if (values.length !== spec.fields.length) throw new Error('a partition does not fit its spec');
  return spec.fields.map(({ sourceId, transform }, index) => {
    const source = transform.kind === 'unknown' ? undefined : types.get(sourceId);
    return {
      sourceId,
      transform,
      value: partitionDatum(values[index], source && resultType(transform, source)),
    };
  });
}

const METRICS = [
  'column_sizes',
  'null_value_counts',
  'nan_value_counts',
  'lower_bounds',
  'upper_bounds',
];

function parseMetrics(json: Part, types: ReadonlyMap<number, SqlType>): Map<number, ColumnMetrics> {
  const maps = METRICS.map((name) => json.map(name));
  const [sizes, nulls, nans, lowers, uppers] = maps;
  const count = (value: unknown) => (typeof value === 'number' && value >= 0 ? value : undefined);
  const metrics = new Map<number, ColumnMetrics>();
  for (const map of maps) {
    for (const key of map.keys()) {
      const id = Number(key);
      const type = metrics.has(id) ? undefined : types.get(id);
      if (!type) continue;
      const { lower, upper } = decodeBounds(lowers.get(id), uppers.get(id), type);
      metrics.set(id, {
        bytes: count(sizes.get(id)),
        nullCount: count(nulls.get(id)),
        nanCount: count(nans.get(id)),
        lower,
        upper,
      });
    }
  }
  // To name the one file that the deletes are for is to bound their paths.
  const only = json.find('referenced_data_file')?.text();
  return only === undefined ? metrics : metrics.set(DELETED_PATH_ID, { lower: only, upper: only });
}

function choice<T>(json: Part | undefined, choices: readonly T[]): T {
  const chosen: T | undefined = choices[json?.integer() ?? 0];
  if (chosen === undefined) throw new Error(`an entry is of the unknown kind ${json?.value}`);
  return chosen;
}

/** `locate` says where the file of a recorded path is now. */
export function decodeManifest(
  bytes: Uint8Array,
  manifest: Pick<ManifestFile, 'path' | 'snapshotId' | 'sequence'> & { readonly specId?: number },
  table: TableLayout,
  locate: (recordedPath: string) => string,
): ManifestEntry[] {
  const types = fieldTypes(table);
  const entries = decoding('manifest', manifest.path, () => {
    const { metadata, records } = readAvro(bytes);
    const specId = manifest.specId ?? Number(metadata.get('partition-spec-id') ?? 0);
    const spec = table.specs.find(({ id }) => id === specId);
    if (!spec) throw new Error(`the table has no partition spec ${specId}`);
    return records.map((record) => {
      const entry = new Part(record);
      const json = entry.get('data_file');
      const status = choice(entry.get('status'), STATUSES);
      const format = json.get('file_format').text().toUpperCase();
      if (format !== 'PARQUET' && status !== 'deleted') {
        throw new ShoalError(
          'featureNotSupported',
          `it lists ${format} files, and only Parquet is supported`,
        );
      }
      const content = choice(json.find('content'), CONTENTS);
      const orderId = json.find('sort_order_id')?.integer();
      const equalityIds =
        content === 'equalityDeletes'
          ? json
              .get('equality_ids')
              .items()
              .map((id) => id.integer())
          : undefined;
      return {
        status,
        snapshotId: entry.find('snapshot_id')?.long() ?? manifest.snapshotId,
        fileSequence: entry.find('file_sequence_number')?.integer() ?? manifest.sequence,
        file: {
          content,
          recordedPath: json.get('file_path').text(),
          size: json.get('file_size_in_bytes').count(),
          rows: json.get('record_count').count(),
          sequence: entry.find('sequence_number')?.integer() ?? manifest.sequence,
          partition: parsePartition(json, spec, types),
          metrics: parseMetrics(json, types),
          sortedBy: table.sortOrders.find(({ id }) => id === orderId)?.sortedBy ?? [],
          splitOffsets: json.list('split_offsets').map((offset) => offset.integer()),
          equalityIds,
        },
      };
    });
  });
  return entries.map((entry) => ({
    ...entry,
    file: { ...entry.file, path: locate(entry.file.recordedPath) },
  }));
}
