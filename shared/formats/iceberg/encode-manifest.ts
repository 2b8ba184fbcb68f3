import type { SqlType } from '../../types/sql-type.ts';
import type { AvroMap, AvroValue } from '../avro/schema.ts';
import { writeAvro } from '../avro/write-avro.ts';
import { type FormatVersion, manifestEntry, record } from './avro-schemas.ts';
import { CONTENTS, fieldTypes, type ManifestEntry, STATUSES } from './manifest.ts';
import type { EntryStatus, ManifestFile, Tally } from './manifest-list.ts';
import { type PartitionSpec, partitionFieldsJson, type SortOrder } from './metadata.ts';
import type { ColumnMetrics, LiveFile } from './model.ts';
import {
  type PartitionColumn,
  partitionColumns,
  partitionField,
  partitionRecord,
  summarizePartition,
} from './partition-columns.ts';
import { type Schema, schemaJson } from './schema.ts';
import { encodeValue } from './single-value.ts';

/** A new manifest, and the snapshot that adds it. */
export interface ManifestTarget {
  /** As it is to be recorded. */
  readonly path: string;
  readonly snapshotId: bigint;
  readonly sequence: number;
  readonly schema: Schema;
  readonly spec: PartitionSpec;
  readonly sortOrders: readonly SortOrder[];
  /** 2 unless it is given. */
  readonly version?: FormatVersion;
}

/** Version 1 demands the field, and no reader looks at it. */
const BLOCK_BYTES = 64 << 20;

function fileRecord(
  file: LiveFile,
  { sortOrders }: ManifestTarget,
  partition: readonly PartitionColumn[],
  types: ReadonlyMap<number, SqlType>,
): AvroMap {
  const byField = (pick: (metrics: ColumnMetrics, type: SqlType) => AvroValue | undefined) => {
    const picked = new Map<number, AvroValue>();
    for (const [id, metrics] of file.metrics) {
      const type = types.get(id);
      const value = type && pick(metrics, type);
      if (value !== undefined) picked.set(id, value);
    }
    return picked;
  };
  const order = sortOrders.find(({ sortedBy }) => sortedBy.join() === file.sortedBy.join());
  return record({
    content: CONTENTS.indexOf(file.content),
    file_path: file.recordedPath,
    file_format: 'PARQUET',
    partition: partitionRecord(partition, file),
    block_size_in_bytes: BLOCK_BYTES,
    record_count: file.rows,
    file_size_in_bytes: file.size,
    column_sizes: byField(({ bytes }) => bytes),
    value_counts: byField(() => file.rows),
    null_value_counts: byField(({ nullCount }) => nullCount),
    nan_value_counts: byField(({ nanCount }) => nanCount),
    lower_bounds: byField(({ lower }, type) =>
      lower === undefined ? lower : encodeValue(lower, type),
    ),
    upper_bounds: byField(({ upper }, type) =>
      upper === undefined ? upper : encodeValue(upper, type),
    ),
    sort_order_id: file.content === 'data' ? order?.id : undefined,
  });
}

function tally(entries: readonly ManifestEntry[], wanted: EntryStatus): Tally {
  const chosen = entries.filter(({ status }) => status === wanted);
  return { files: chosen.length, rows: chosen.reduce((rows, { file }) => rows + file.rows, 0) };
}

/** What a manifest list tells of the entries of one manifest. */
export function describeEntries(
  entries: readonly ManifestEntry[],
  partition: readonly PartitionColumn[],
): Pick<ManifestFile, 'tallies' | 'partitions'> {
  const valuesAt = (index: number) => entries.map(({ file }) => file.partition[index].value);
  return {
    tallies: {
      added: tally(entries, 'added'),
      existing: tally(entries, 'existing'),
      deleted: tally(entries, 'deleted'),
    },
    partitions: partition.map(({ type }, index) => summarizePartition(valuesAt(index), type)),
  };
}

/** The entries are all of data files or all of position deletes, partitioned by the target's spec. */
export function encodeManifest(
  entries: readonly ManifestEntry[],
  target: ManifestTarget,
): { readonly bytes: Uint8Array; readonly manifest: ManifestFile } {
  const { path, snapshotId, sequence, schema, spec, version = 2 } = target;
  const content = entries.some(({ file }) => file.content !== 'data') ? 'deletes' : 'data';
  const header = {
    schema: JSON.stringify(schemaJson(schema)),
    'schema-id': String(schema.id),
    'partition-spec': JSON.stringify(partitionFieldsJson(spec)),
    'partition-spec-id': String(spec.id),
    'format-version': String(version),
    content,
  };
  const types = fieldTypes({ schemas: [schema] });
  const partition = partitionColumns(spec, [schema]);
  const records = entries.map((entry) =>
    record({
      status: STATUSES.indexOf(entry.status),
      snapshot_id: entry.snapshotId,
      sequence_number: entry.file.sequence,
      file_sequence_number: entry.fileSequence,
      data_file: fileRecord(entry.file, target, partition, types),
    }),
  );
  const bytes = writeAvro(manifestEntry(partition.map(partitionField), version), header, records);
  const manifest: ManifestFile = {
    path,
    size: bytes.length,
    specId: spec.id,
    content,
    snapshotId,
    sequence,
    minSequence: entries
      .filter(({ status }) => status !== 'deleted')
      .reduce((least, { file }) => Math.min(least, file.sequence), sequence),
    ...describeEntries(entries, partition),
  };
  return { bytes, manifest };
}
