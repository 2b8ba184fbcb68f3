// The Avro schemas of manifest lists and manifests. Readers go by their field ids.

import type { AvroField, AvroMap, AvroSchema, AvroValue } from '../avro/schema.ts';

export type FormatVersion = 1 | 2;

/** The ids of the fields that version 1 lacks: of content, and of sequence numbers. */
const SINCE_VERSION_2: ReadonlySet<unknown> = new Set([3, 4, 134, 515, 516, 517]);

/** The value of a record. */
export function record(fields: Readonly<Record<string, AvroValue | undefined>>): AvroMap {
  return new Map(Object.entries(fields).map(([name, value]) => [name, value ?? null]));
}

function required(id: number, name: string, type: AvroSchema): AvroField {
  return { name, type, 'field-id': id };
}

export function optional(id: number, name: string, type: AvroSchema): AvroField {
  return { name, type: ['null', type], default: null, 'field-id': id };
}

function struct(name: string, all: readonly AvroField[], version: FormatVersion = 2): AvroSchema {
  const fields = all.filter((field) => version > 1 || !SINCE_VERSION_2.has(field['field-id']));
  return { type: 'record', name, fields };
}

function list(elementId: number, items: AvroSchema): AvroSchema {
  return { type: 'array', items, 'element-id': elementId };
}

function byField(keyId: number, values: AvroSchema): AvroSchema {
  const pair = [required(keyId, 'key', 'int'), required(keyId + 1, 'value', values)];
  return { type: 'array', logicalType: 'map', items: struct(`k${keyId}_v${keyId + 1}`, pair) };
}

const FIELD_SUMMARY = struct('r508', [
  required(509, 'contains_null', 'boolean'),
  optional(518, 'contains_nan', 'boolean'),
  optional(510, 'lower_bound', 'bytes'),
  optional(511, 'upper_bound', 'bytes'),
]);

const MANIFEST_FILE = [
  required(500, 'manifest_path', 'string'),
  required(501, 'manifest_length', 'long'),
  required(502, 'partition_spec_id', 'int'),
  required(517, 'content', 'int'),
  required(515, 'sequence_number', 'long'),
  required(516, 'min_sequence_number', 'long'),
  required(503, 'added_snapshot_id', 'long'),
  required(504, 'added_files_count', 'int'),
  required(505, 'existing_files_count', 'int'),
  required(506, 'deleted_files_count', 'int'),
  required(512, 'added_rows_count', 'long'),
  required(513, 'existing_rows_count', 'long'),
  required(514, 'deleted_rows_count', 'long'),
  optional(507, 'partitions', list(508, FIELD_SUMMARY)),
];

export function manifestFile(version: FormatVersion): AvroSchema {
  return struct('manifest_file', MANIFEST_FILE, version);
}

export function manifestEntry(partition: readonly AvroField[], version: FormatVersion): AvroSchema {
  const file = [
    required(134, 'content', 'int'),
    required(100, 'file_path', 'string'),
    required(101, 'file_format', 'string'),
    required(102, 'partition', struct('r102', partition)),
    required(103, 'record_count', 'long'),
    required(104, 'file_size_in_bytes', 'long'),
    ...(version === 1 ? [required(105, 'block_size_in_bytes', 'long')] : []),
    optional(108, 'column_sizes', byField(117, 'long')),
    optional(109, 'value_counts', byField(119, 'long')),
    optional(110, 'null_value_counts', byField(121, 'long')),
    optional(137, 'nan_value_counts', byField(138, 'long')),
    optional(125, 'lower_bounds', byField(126, 'bytes')),
    optional(128, 'upper_bounds', byField(129, 'bytes')),
    optional(140, 'sort_order_id', 'int'),
  ];
  const entry = [
    required(0, 'status', 'int'),
    (version === 1 ? required : optional)(1, 'snapshot_id', 'long'),
    optional(3, 'sequence_number', 'long'),
    optional(4, 'file_sequence_number', 'long'),
    required(2, 'data_file', struct('r2', file, version)),
  ];
  return struct('manifest_entry', entry, version);
}
