import { assert } from '../../errors/assert.ts';
import { INTEGER, type SqlType } from '../../types/sql-type.ts';
import type { AvroMap, AvroValue } from '../avro/schema.ts';
import { writeAvro } from '../avro/write-avro.ts';
import { manifestEntry, optional, record } from './avro-schemas.ts';
import { CONTENTS, fieldTypes, type ManifestEntry, STATUSES } from './manifest.ts';
import type { EntryStatus, FieldSummary, ManifestFile, Tally } from './manifest-list.ts';
import { type PartitionSpec, partitionFieldsJson, type SortOrder } from './metadata.ts';
import type { ColumnMetrics, LiveFile } from './model.ts';
import { type Schema, schemaJson } from './schema.ts';
import { encodeValue } from './single-value.ts';

/** A new manifest, and the snapshot that adds it. */
export interface ManifestTarget {
  /** As it is to be recorded. */
  readonly path: string;
  readonly snapshotId: bigint;
  readonly sequence: number;
  readonly schema: Schema;
  /** Of buckets, or of nothing: Shoal partitions by nothing else. */
  readonly spec: PartitionSpec;
  readonly sortOrders: readonly SortOrder[];
}

function bucketIn({ partition }: LiveFile, index: number): bigint | null {
  const { transform, value } = partition[index];
  assert(transform.kind === 'bucket' && (value === null || typeof value === 'bigint'), 'a bucket');
  return value;
}

/** Avro's names are narrower than SQL's. Readers go by the field's id. */
function avroName(name: string): string {
  return name.replace(/^\d|\W/gu, (odd) => `_x${odd.codePointAt(0)?.toString(16).toUpperCase()}`);
}

function fileRecord(
  file: LiveFile,
  { spec, sortOrders }: ManifestTarget,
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
    partition: new Map(
      spec.fields.map(({ name }, index) => [avroName(name), bucketIn(file, index)]),
    ),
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

function summarize(entries: readonly ManifestEntry[], index: number): FieldSummary {
  const values = new Set(entries.map(({ file }) => bucketIn(file, index)));
  const buckets = [...values].filter((value) => value !== null).sort((a, b) => Number(a - b));
  const [lower, upper] = [buckets.at(0), buckets.at(-1)].map((bucket) =>
    bucket === undefined ? undefined : encodeValue(bucket, INTEGER),
  );
  return { containsNull: values.has(null), containsNaN: false, lower, upper };
}

function tally(entries: readonly ManifestEntry[], wanted: EntryStatus): Tally {
  const chosen = entries.filter(({ status }) => status === wanted);
  return { files: chosen.length, rows: chosen.reduce((rows, { file }) => rows + file.rows, 0) };
}

/** The entries are all of data files or all of position deletes, partitioned by the target's spec. */
export function encodeManifest(
  entries: readonly ManifestEntry[],
  target: ManifestTarget,
): { readonly bytes: Uint8Array; readonly manifest: ManifestFile } {
  const { path, snapshotId, sequence, schema, spec } = target;
  const content = entries.some(({ file }) => file.content !== 'data') ? 'deletes' : 'data';
  const header = {
    schema: JSON.stringify(schemaJson(schema)),
    'schema-id': String(schema.id),
    'partition-spec': JSON.stringify(partitionFieldsJson(spec)),
    'partition-spec-id': String(spec.id),
    'format-version': '2',
    content,
  };
  const types = fieldTypes({ schemas: [schema] });
  const records = entries.map((entry) =>
    record({
      status: STATUSES.indexOf(entry.status),
      snapshot_id: entry.snapshotId,
      sequence_number: entry.file.sequence,
      file_sequence_number: entry.fileSequence,
      data_file: fileRecord(entry.file, target, types),
    }),
  );
  const partition = spec.fields.map(({ id, name }) => optional(id, avroName(name), 'int'));
  const bytes = writeAvro(manifestEntry(partition), header, records);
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
    tallies: {
      added: tally(entries, 'added'),
      existing: tally(entries, 'existing'),
      deleted: tally(entries, 'deleted'),
    },
    partitions: spec.fields.map((_, index) => summarize(entries, index)),
  };
  return { bytes, manifest };
}
