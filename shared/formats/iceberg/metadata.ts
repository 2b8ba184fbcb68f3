// A table's metadata file: versions 1 and 2 are read, and 2 is written.

import { gunzipSync } from 'node:zlib';
import { ShoalError } from '../../errors/shoal-error.ts';
import { decoding, type Part } from './document.ts';
import { parseJson, stringifyJson } from './exact-json.ts';
import type { Transform } from './model.ts';
import { parseSchema, type Schema, schemaJson } from './schema.ts';
import { parseTransform, transformName } from './transforms.ts';

export const FIRST_PARTITION_FIELD_ID = 1000;
const MAX_METADATA_BYTES = 500 * 2 ** 20;

export interface PartitionField {
  readonly id: number;
  readonly name: string;
  readonly sourceId: number;
  readonly transform: Transform;
}

export interface PartitionSpec {
  readonly id: number;
  readonly fields: readonly PartitionField[];
}

export interface SortOrder {
  /** 0 is the order of unsorted files. */
  readonly id: number;
  /** Its leading fields that ascend as they are, NULLs last. */
  readonly sortedBy: readonly number[];
}

export interface Snapshot {
  readonly id: bigint;
  readonly parentId?: bigint;
  readonly sequence: number;
  readonly timestampMs: number;
  readonly schemaId?: number;
  /** With the `operation`. */
  readonly summary: ReadonlyMap<string, string>;
  /** Its recorded path. Only a snapshot of version 1 may lack one, and list `manifests` itself. */
  readonly manifestList?: string;
  readonly manifests?: readonly string[];
}

export interface TableMetadata {
  readonly uuid: string;
  readonly location: string;
  readonly lastSequence: number;
  readonly lastUpdatedMs: number;
  readonly lastFieldId: number;
  readonly schemas: readonly Schema[];
  readonly currentSchemaId: number;
  readonly specs: readonly PartitionSpec[];
  readonly defaultSpecId: number;
  readonly lastPartitionId: number;
  readonly sortOrders: readonly SortOrder[];
  readonly defaultSortOrderId: number;
  readonly properties: ReadonlyMap<string, string>;
  readonly snapshots: readonly Snapshot[];
  readonly currentSnapshotId: bigint | undefined;
  /** When each snapshot became the current one, oldest first. */
  readonly snapshotLog: readonly { readonly timestampMs: number; readonly snapshotId: bigint }[];
  readonly metadataLog: readonly { readonly timestampMs: number; readonly path: string }[];
}

function parsePartitionFields(fields: readonly Part[]): PartitionField[] {
  return fields.map((json, index) => ({
    id: json.find('field-id')?.integer() ?? FIRST_PARTITION_FIELD_ID + index,
    name: json.get('name').text(),
    sourceId: json.get('source-id').integer(),
    transform: parseTransform(json.get('transform').text()),
  }));
}

function parseSpecs(json: Part): PartitionSpec[] {
  const specs = json.list('partition-specs').map((spec) => ({
    id: spec.get('spec-id').integer(),
    fields: parsePartitionFields(spec.list('fields')),
  }));
  return specs.length > 0
    ? specs
    : [{ id: 0, fields: parsePartitionFields(json.list('partition-spec')) }];
}

function parseSortOrder(json: Part): SortOrder {
  const sortedBy = [];
  for (const field of json.list('fields')) {
    const how = ['transform', 'direction', 'null-order'].map((key) => field.get(key).text());
    if (how.join() !== 'identity,asc,nulls-last') break;
    sortedBy.push(field.get('source-id').integer());
  }
  return { id: json.get('order-id').integer(), sortedBy };
}

function parseSnapshot(json: Part): Snapshot {
  const manifests = json.find('manifest-list') ? undefined : json.find('manifests');
  return {
    id: json.get('snapshot-id').long(),
    parentId: json.find('parent-snapshot-id')?.long(),
    sequence: json.find('sequence-number')?.integer() ?? 0,
    timestampMs: json.get('timestamp-ms').integer(),
    schemaId: json.find('schema-id')?.integer(),
    summary: json.texts('summary'),
    manifestList: manifests ? undefined : json.get('manifest-list').text(),
    manifests: manifests?.items().map((path) => path.text()),
  };
}

export function parseMetadata(json: Part): TableMetadata {
  const version = json.get('format-version').integer();
  if (version !== 1 && version !== 2) {
    throw new ShoalError(
      'featureNotSupported',
      `Iceberg format version ${version} is not supported`,
      {
        hint: 'Shoal reads versions 1 and 2.',
      },
    );
  }
  const schemas = (json.find('schemas')?.items() ?? [json.get('schema')]).map(parseSchema);
  const current = json.find('current-snapshot-id')?.long();
  const metadata = {
    uuid: json.find('table-uuid')?.text() ?? '',
    location: json.get('location').text(),
    lastSequence: json.find('last-sequence-number')?.integer() ?? 0,
    lastUpdatedMs: json.get('last-updated-ms').integer(),
    lastFieldId: json.get('last-column-id').integer(),
    schemas,
    currentSchemaId: json.find('current-schema-id')?.integer() ?? schemas.at(-1)?.id ?? 0,
    specs: parseSpecs(json),
    defaultSpecId: json.find('default-spec-id')?.integer() ?? 0,
    lastPartitionId: json.find('last-partition-id')?.integer() ?? FIRST_PARTITION_FIELD_ID - 1,
    sortOrders: json.list('sort-orders').map(parseSortOrder),
    defaultSortOrderId: json.find('default-sort-order-id')?.integer() ?? 0,
    properties: json.texts('properties'),
    snapshots: json.list('snapshots').map(parseSnapshot),
    currentSnapshotId: current === -1n ? undefined : current,
    snapshotLog: json.list('snapshot-log').map((entry) => ({
      timestampMs: entry.get('timestamp-ms').integer(),
      snapshotId: entry.get('snapshot-id').long(),
    })),
    metadataLog: json.list('metadata-log').map((entry) => ({
      timestampMs: entry.get('timestamp-ms').integer(),
      path: entry.get('metadata-file').text(),
    })),
  };
  if (!schemas.some(({ id }) => id === metadata.currentSchemaId)) {
    throw new Error('it lacks its current schema');
  }
  if (
    metadata.currentSnapshotId !== undefined &&
    !metadata.snapshots.some(({ id }) => id === current)
  ) {
    throw new Error('it lacks its current snapshot');
  }
  return metadata;
}

/** It may be gzipped, whatever its name. `path` is for errors. */
export function decodeMetadata(bytes: Uint8Array, path: string): TableMetadata {
  return decoding('metadata file', path, () => {
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const plain = isGzip ? gunzipSync(bytes, { maxOutputLength: MAX_METADATA_BYTES }) : bytes;
    return parseMetadata(parseJson(new TextDecoder().decode(plain)));
  });
}

export function partitionFieldsJson({ fields }: PartitionSpec): unknown {
  return fields.map(({ id, name, sourceId, transform }) => ({
    name,
    transform: transformName(transform),
    'source-id': sourceId,
    'field-id': id,
  }));
}

export function sortOrderJson({ id, sortedBy }: SortOrder): unknown {
  const how = { transform: 'identity', direction: 'asc', 'null-order': 'nulls-last' };
  return { 'order-id': id, fields: sortedBy.map((field) => ({ 'source-id': field, ...how })) };
}

export function snapshotJson(snapshot: Snapshot): object {
  return {
    'snapshot-id': snapshot.id,
    'parent-snapshot-id': snapshot.parentId,
    'sequence-number': snapshot.sequence,
    'timestamp-ms': snapshot.timestampMs,
    'schema-id': snapshot.schemaId,
    summary: Object.fromEntries(snapshot.summary),
    'manifest-list': snapshot.manifestList,
  };
}

export function encodeMetadata(metadata: TableMetadata): Uint8Array {
  const current = metadata.currentSnapshotId;
  const json = {
    'format-version': 2,
    'table-uuid': metadata.uuid,
    location: metadata.location,
    'last-sequence-number': metadata.lastSequence,
    'last-updated-ms': metadata.lastUpdatedMs,
    'last-column-id': metadata.lastFieldId,
    'current-schema-id': metadata.currentSchemaId,
    schemas: metadata.schemas.map(schemaJson),
    'default-spec-id': metadata.defaultSpecId,
    'partition-specs': metadata.specs.map((spec) => ({
      'spec-id': spec.id,
      fields: partitionFieldsJson(spec),
    })),
    'last-partition-id': metadata.lastPartitionId,
    'default-sort-order-id': metadata.defaultSortOrderId,
    'sort-orders': metadata.sortOrders.map(sortOrderJson),
    properties: Object.fromEntries(metadata.properties),
    'current-snapshot-id': current ?? -1,
    refs: current === undefined ? {} : { main: { 'snapshot-id': current, type: 'branch' } },
    snapshots: metadata.snapshots.map(snapshotJson),
    'snapshot-log': metadata.snapshotLog.map(({ timestampMs, snapshotId }) => ({
      'timestamp-ms': timestampMs,
      'snapshot-id': snapshotId,
    })),
    'metadata-log': metadata.metadataLog.map(({ timestampMs, path }) => ({
      'timestamp-ms': timestampMs,
      'metadata-file': path,
    })),
  };
  return new TextEncoder().encode(stringifyJson(json));
}
