import { randomUUID } from 'node:crypto';
import { encodeMetadata, type TableMetadata } from '../../shared/formats/iceberg/metadata.ts';
import { type Layout, sameLayout } from './evolve-layout.ts';
import { nextLandmarks, nextName, numberOf, timeOf, type VersionName } from './history.ts';
import { changesFiles, type NetChange, sketchAfter } from './net-change.ts';
import { nextSnapshot } from './next-snapshot.ts';
import { encodeProperties, type Properties } from './properties.ts';
import { operationOf } from './summary.ts';
import type { TableChange } from './table-change.ts';
import type { TableFolder } from './table-folder.ts';
import { type Manifest, TableVersion } from './table-version.ts';

/** The snapshots, and the earlier metadata files, that one metadata file names. */
const LOG_LENGTH = 10;

interface VersionRequest {
  readonly folder: TableFolder;
  readonly previous: TableVersion | undefined;
  readonly layout: Layout;
  readonly changes: readonly TableChange[];
  /** Of the changes, and free of conflicts with `previous`. */
  readonly net: NetChange;
  readonly atMs: number;
}

/** Nothing names the new files until the catalog does, so they are all written at once. */
export async function writeVersion(request: VersionRequest): Promise<TableVersion> {
  const { folder, previous, layout, changes, net } = request;
  if (previous && changes.length === 0 && sameLayout(previous.metadata, layout)) return previous;
  const name = nextName(previous?.name, request.atMs);
  const ofFiles = changes.filter(changesFiles);
  const operation = operationOf(ofFiles);
  const made =
    ofFiles.length > 0
      ? await nextSnapshot({ ...request, operation, timestampMs: timeOf(name) })
      : undefined;
  const manifests = made?.manifests ?? (await previous?.manifests()) ?? [];
  const before = previous?.properties;
  const properties: Properties = {
    landmarks: previous ? nextLandmarks(previous.name, previous.properties.landmarks) : [],
    oldest: changes.map(({ keepFrom }) => keepFrom).reduce(later, before?.oldest),
    rowsSequence: made && operation !== 'replace' ? net.sequence : (before?.rowsSequence ?? 0),
    sketch: sketchAfter(before?.sketch, changes),
  };
  const snapshots = [...(previous?.metadata.snapshots ?? []), ...(made ? [made.snapshot] : [])];
  const metadata = nextMetadata(request, name, properties, snapshots);
  const path = folder.versionFile(name);
  const files = new Map(made?.files).set(path, encodeMetadata(metadata));
  await Promise.all([...files].map(([at, bytes]) => folder.storage.put(at, bytes)));
  const version = new TableVersion(name, path, metadata, properties, inMemory(manifests));
  folder.remember(version, manifests);
  return version;
}

/** A function of its own, so that a version does not keep all those before it alive. */
function inMemory(manifests: readonly Manifest[]): TableVersion['manifests'] {
  return async () => manifests;
}

function later(a: VersionName | undefined, b: VersionName | undefined): VersionName | undefined {
  return a && b && numberOf(b) < numberOf(a) ? a : (b ?? a);
}

function nextMetadata(
  { folder, previous, layout, net }: VersionRequest,
  name: VersionName,
  properties: Properties,
  all: TableMetadata['snapshots'],
): TableMetadata {
  const sinceMs = properties.oldest ? timeOf(properties.oldest) : 0;
  const first = all.findLastIndex(({ timestampMs }) => timestampMs <= sinceMs);
  const snapshots = all.slice(Math.max(first, 0)).slice(-LOG_LENGTH);
  const log = previous
    ? [
        ...previous.metadata.metadataLog,
        { timestampMs: timeOf(previous.name), path: previous.path },
      ]
    : [];
  return {
    ...layout,
    uuid: previous?.metadata.uuid ?? randomUUID(),
    location: folder.path,
    lastSequence: net.sequence,
    lastUpdatedMs: timeOf(name),
    schemas: layout.schemas.filter(
      ({ id }) =>
        id === layout.currentSchemaId || snapshots.some(({ schemaId }) => schemaId === id),
    ),
    properties: encodeProperties(properties),
    snapshots,
    currentSnapshotId: snapshots.at(-1)?.id,
    snapshotLog: snapshots.map(({ timestampMs, id }) => ({ timestampMs, snapshotId: id })),
    metadataLog: log.filter(({ timestampMs }) => timestampMs >= sinceMs).slice(-LOG_LENGTH),
  };
}
