// The manifests of a new snapshot. They are merged in tiers, like the runs of an LSM tree: their
// number grows with the logarithm of the number of commits, and so does each entry's rewriting.

import { randomBytes } from 'node:crypto';
import { defined } from '../../shared/errors/assert.ts';
import { encodeManifest } from '../../shared/formats/iceberg/encode-manifest.ts';
import type { ManifestEntry } from '../../shared/formats/iceberg/manifest.ts';
import {
  encodeManifestList,
  type ManifestFile,
} from '../../shared/formats/iceberg/manifest-list.ts';
import type { Snapshot } from '../../shared/formats/iceberg/metadata.ts';
import { type Layout, specIdOf } from './evolve-layout.ts';
import { isData } from './live-files.ts';
import type { NetChange } from './net-change.ts';
import { type Operation, summarize } from './summary.ts';
import type { TableFolder } from './table-folder.ts';
import type { Manifest, TableVersion } from './table-version.ts';

/** So many manifests of a tier make one of the next. */
const FAN_IN = 8;
/** A manifest of this tier, 4,096 files or more, is merged no further. */
const LAST_TIER = 4;

export interface NewSnapshot {
  readonly snapshot: Snapshot;
  readonly manifests: readonly Manifest[];
  /** What has to be written, by path. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

interface SnapshotRequest {
  readonly folder: TableFolder;
  readonly previous: TableVersion | undefined;
  readonly layout: Layout;
  readonly net: NetChange;
  readonly operation: Operation;
  readonly timestampMs: number;
}

const tierOf = (files: number) => Math.floor(Math.log2(files) / Math.log2(FAN_IN));
const sizeOf = ({ listed: { tallies } }: Manifest) =>
  (tallies?.added.files ?? 0) + (tallies?.existing.files ?? 0);
const carried = (entry: ManifestEntry): ManifestEntry => ({ ...entry, status: 'existing' });

export async function nextSnapshot(request: SnapshotRequest): Promise<NewSnapshot> {
  const { folder, previous, layout, net, operation, timestampMs } = request;
  const { sequence } = net;
  const snapshotId = randomBytes(8).readBigUInt64LE() >> 1n;
  const before = net.overwrites ? [] : ((await previous?.manifests()) ?? []);
  const { untouched, survivors } = await without(before, net.removed);
  const added = net.added.map(
    (file): ManifestEntry => ({ status: 'added', snapshotId, fileSequence: sequence, file }),
  );
  const loose = [...survivors, ...added];

  const schema = defined(layout.schemas.at(-1), 'schema');
  const manifests: Manifest[] = [];
  const files = new Map<string, Uint8Array>();
  for (const spec of layout.specs) {
    for (const content of ['data', 'deletes'] satisfies ManifestFile['content'][]) {
      const { kept, entries } = await mergeTiers(
        untouched.filter(({ listed }) => listed.specId === spec.id && listed.content === content),
        loose.filter(
          ({ file }) =>
            isData(file) === (content === 'data') &&
            specIdOf(layout.specs, file.partition.at(0)?.sourceId) === spec.id,
        ),
      );
      manifests.push(...kept);
      if (entries.length === 0) continue;
      const path = folder.metadataFile(`${snapshotId}-m${files.size}.avro`);
      const target = { path, snapshotId, sequence, schema, spec, sortOrders: layout.sortOrders };
      const { bytes, manifest } = encodeManifest(entries, target);
      files.set(path, bytes);
      manifests.push(inMemory(manifest, entries));
    }
  }

  const listed = manifests.map((manifest) => manifest.listed);
  const manifestList = folder.metadataFile(`snap-${snapshotId}.avro`);
  const snapshot: Snapshot = {
    id: snapshotId,
    parentId: previous?.snapshot?.id,
    sequence,
    timestampMs,
    schemaId: schema.id,
    summary: summarize(operation, net.added, listed, previous?.snapshot?.summary),
    manifestList,
  };
  files.set(manifestList, encodeManifestList(listed, snapshot));
  return { snapshot, manifests, files };
}

/** A function of its own, so that the manifest does not keep the whole commit alive. */
function inMemory(listed: ManifestFile, entries: readonly ManifestEntry[]): Manifest {
  return { listed, entries: async () => entries };
}

/** Takes apart the manifests that lose a file. */
async function without(manifests: readonly Manifest[], removed: ReadonlySet<string>) {
  if (removed.size === 0) return { untouched: manifests, survivors: [] };
  const all = await Promise.all(manifests.map((manifest) => manifest.entries()));
  const stays = ({ file }: ManifestEntry) => !removed.has(file.path);
  const touched = all.filter((entries) => !entries.every(stays));
  return {
    untouched: manifests.filter((_, at) => all[at].every(stays)),
    survivors: touched.flat().filter(stays).map(carried),
  };
}

/** The entries of a new manifest, with those of every tier that it would fill. */
async function mergeTiers(
  kept: readonly Manifest[],
  entries: readonly ManifestEntry[],
): Promise<{ kept: readonly Manifest[]; entries: readonly ManifestEntry[] }> {
  const tier = Math.min(tierOf(entries.length), LAST_TIER - 1);
  const peers = kept.filter((manifest) => tierOf(sizeOf(manifest)) <= tier);
  if (peers.length + 1 < FAN_IN) return { kept, entries };
  const theirs = await Promise.all(peers.map((manifest) => manifest.entries()));
  return mergeTiers(
    kept.filter((manifest) => !peers.includes(manifest)),
    [...theirs.flat().map(carried), ...entries],
  );
}
