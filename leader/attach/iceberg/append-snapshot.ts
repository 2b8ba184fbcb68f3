// The manifest and manifest list of a snapshot that adds files, and leaves all else as it is.

import { randomUUID } from 'node:crypto';
import { readAvro } from '../../../shared/formats/avro/read-avro.ts';
import {
  describeEntries,
  encodeManifest,
} from '../../../shared/formats/iceberg/encode-manifest.ts';
import { decodeManifest, type ManifestEntry } from '../../../shared/formats/iceberg/manifest.ts';
import {
  decodeManifestList,
  encodeManifestList,
  type ManifestFile,
} from '../../../shared/formats/iceberg/manifest-list.ts';
import type { Snapshot } from '../../../shared/formats/iceberg/metadata.ts';
import type { ContentFile } from '../../../shared/formats/iceberg/model.ts';
import { partitionColumns } from '../../../shared/formats/iceberg/partition-columns.ts';
import { mapBounded } from '../../../shared/storage/concurrently.ts';
import type { Access } from '../../../shared/storage/storage.ts';
import { chooseSnapshot } from '../../sources/iceberg/choose-snapshot.ts';
import type { ListedManifest } from '../../sources/iceberg/foreign-snapshot.ts';
import { storagePath } from '../../sources/iceberg/locations.ts';
import { readReferred } from '../../sources/iceberg/metadata-files.ts';
import { PARALLEL_READS } from '../../tables/table-version.ts';
import { defaultSpec, keepsOrder, type LoadedTable } from './loaded-table.ts';

/** Data files that have been written, and that no snapshot has yet. */
export interface Append {
  /** The same in every attempt to commit, so that the table tells whether one succeeded. */
  readonly snapshotId: bigint;
  /** As it was when they were written. */
  readonly table: LoadedTable;
  readonly files: readonly ContentFile[];
}

export interface NewSnapshot {
  readonly snapshot: Snapshot;
  /** What has to be stored before it is committed. */
  readonly files: readonly { readonly path: string; readonly bytes: Uint8Array }[];
}

/** Early writers of version 1 left out what a manifest list now has to say. */
async function described(
  listed: ListedManifest,
  { metadata }: LoadedTable,
  access: Access,
): Promise<ManifestFile> {
  const bytes = await readReferred('manifest', storagePath(listed.path), access);
  const entries = decodeManifest(bytes, listed, metadata, storagePath);
  const specId = listed.specId ?? Number(readAvro(bytes).metadata.get('partition-spec-id') ?? 0);
  const partition = metadata.specs
    .filter(({ id }) => id === specId)
    .flatMap((spec) => partitionColumns(spec, metadata.schemas));
  const basics = { size: bytes.length, specId, content: 'data', minSequence: 0 } as const;
  return { ...basics, ...listed, ...describeEntries(entries, partition) };
}

async function manifestsOf(parent: Snapshot, table: LoadedTable, access: Access) {
  const complete = (listed: ListedManifest) => described(listed, table, access);
  if (parent.manifestList === undefined) {
    const bare = (parent.manifests ?? []).map((path) => ({
      path,
      snapshotId: parent.id,
      sequence: 0,
    }));
    return mapBounded(bare, PARALLEL_READS, complete);
  }
  const path = storagePath(parent.manifestList);
  const listed = decodeManifestList(await readReferred('manifest list', path, access), path);
  return mapBounded(listed, PARALLEL_READS, async (each) => {
    const spec = table.metadata.specs.find(({ id }) => id === each.specId);
    return each.tallies && each.partitions.length === spec?.fields.length ? each : complete(each);
  });
}

/** A total is carried on only where the parent has it. */
function summaryOf(files: readonly ContentFile[], parent: Snapshot | undefined) {
  const gains = {
    'data-files': files.length,
    records: files.reduce((sum, { rows }) => sum + rows, 0),
    'files-size': files.reduce((sum, { size }) => sum + size, 0),
    'delete-files': 0,
    'position-deletes': 0,
    'equality-deletes': 0,
  };
  const summary = new Map([['operation', 'append']]);
  for (const [name, gain] of Object.entries(gains)) {
    if (gain > 0) summary.set(`added-${name}`, String(gain));
    const before = parent ? Number(parent.summary.get(`total-${name}`)) : 0;
    if (Number.isSafeInteger(before)) summary.set(`total-${name}`, String(before + gain));
  }
  return summary;
}

/** On top of `base`, which may be newer than the table that the files were written for. */
export async function appendSnapshot(
  { snapshotId, table, files }: Append,
  base: LoadedTable,
  access: Access,
): Promise<NewSnapshot> {
  const { metadata, formatVersion: version, metadataFolder } = base;
  const { snapshot: parent } = chooseSnapshot(metadata, {});
  const sequence = version === 1 ? 0 : metadata.lastSequence + 1;
  const entries = files.map((file): ManifestEntry => {
    const recordedPath = table.dataFolder + file.path.slice(file.path.lastIndexOf('/'));
    const live = { ...file, recordedPath, sequence };
    return { status: 'added', snapshotId, fileSequence: sequence, file: live };
  });
  const attempt = randomUUID();
  const { bytes, manifest } = encodeManifest(entries, {
    path: `${metadataFolder}/${attempt}-m0.avro`,
    snapshotId,
    sequence,
    schema: table.schema,
    spec: defaultSpec(table),
    // The files name no fields, since `sortedBy` cannot tell every order. They all have this one.
    sortOrders: keepsOrder(table) ? [{ id: table.metadata.defaultSortOrderId, sortedBy: [] }] : [],
    version,
  });
  const manifestList = `${metadataFolder}/snap-${snapshotId}-${attempt}.avro`;
  const snapshot: Snapshot = {
    id: snapshotId,
    parentId: parent?.id,
    sequence,
    // Catalogs refuse a history that runs backwards, and clocks differ.
    timestampMs: Math.max(Date.now(), metadata.lastUpdatedMs + 1),
    schemaId: base.schema.id,
    summary: summaryOf(files, parent),
    manifestList,
  };
  const manifests = [manifest, ...(parent ? await manifestsOf(parent, base, access) : [])];
  const list = encodeManifestList(manifests, snapshot, version);
  return {
    snapshot,
    files: [
      { path: storagePath(manifest.path), bytes },
      { path: storagePath(manifestList), bytes: list },
    ],
  };
}
