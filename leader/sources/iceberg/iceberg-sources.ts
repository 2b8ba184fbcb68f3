import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { decodeManifest } from '../../../shared/formats/iceberg/manifest.ts';
import { decodeManifestList } from '../../../shared/formats/iceberg/manifest-list.ts';
import {
  decodeMetadata,
  type Snapshot,
  type TableMetadata,
} from '../../../shared/formats/iceberg/metadata.ts';
import type { LiveFile } from '../../../shared/formats/iceberg/model.ts';
import { nameMappingOf } from '../../../shared/formats/iceberg/name-mapping.ts';
import { mapBounded } from '../../../shared/storage/concurrently.ts';
import { checkInside } from '../../../shared/storage/fence.ts';
import { type Access, type ListedFile, versionKey } from '../../../shared/storage/storage.ts';
import type { TableSource } from '../../plan/table-source.ts';
import { nameOf, type OpenRequest } from '../open-request.ts';
import { optionsKey } from '../read-options.ts';
import { chooseSnapshot, type SnapshotChoice } from './choose-snapshot.ts';
import type { FileSet } from './file-set.ts';
import { findMetadata } from './find-metadata.ts';
import { ForeignSnapshot, type ListedManifest, type SnapshotParts } from './foreign-snapshot.ts';
import { ForeignSource } from './foreign-source.ts';
import { type Locate, locatorFor, storagePath } from './locations.ts';
import { readReferred, readWhole } from './metadata-files.ts';
import { parseIcebergOptions } from './scan-options.ts';

const PARALLEL_READS = 32;
const MAX_CACHED_SNAPSHOTS = 64;
/** A file counts once, and once more for each column that has metrics. */
const MAX_CACHED_METRICS = 2_000_000;

type Reading = Pick<OpenRequest, 'access' | 'useCache'>;

/** A table's metadata, and the file that it is from. */
interface Version {
  readonly path: string;
  readonly metadata: TableMetadata;
}

function weightOf(files: readonly LiveFile[]): number {
  return files.reduce((sum, { metrics }) => sum + metrics.size + 1, 1);
}

async function cached<T extends object>(
  cache: LRUCache<string, T>,
  key: string,
  { useCache }: Reading,
  make: () => Promise<T>,
): Promise<T> {
  if (!useCache) return make();
  const value = cache.get(key) ?? (await make());
  cache.set(key, value);
  return value;
}

async function listManifests(
  snapshot: Snapshot | undefined,
  locate: Locate,
  access: Access,
): Promise<ListedManifest[]> {
  if (!snapshot) return [];
  const { id: snapshotId, manifestList, manifests = [] } = snapshot;
  if (manifestList === undefined)
    return manifests.map((path) => ({ path, snapshotId, sequence: 0 }));
  const path = locate(manifestList);
  const listed = decodeManifestList(await readReferred('manifest list', path, access), path);
  return listed.filter(
    ({ tallies }) => !tallies || tallies.added.files + tallies.existing.files > 0,
  );
}

async function newestOf(candidates: readonly ListedFile[], access: Access): Promise<Version> {
  const decoded = await mapBounded(candidates, PARALLEL_READS, async (file) => ({
    path: file.path,
    metadata: decodeMetadata(await readWhole(file, access), file.path),
  }));
  return decoded.reduce((newest, each) =>
    each.metadata.lastUpdatedMs >= newest.metadata.lastUpdatedMs ? each : newest,
  );
}

async function readSnapshot(
  key: string,
  { path, metadata }: Version,
  choice: SnapshotChoice,
  locate: Locate,
  access: Access,
): Promise<ForeignSnapshot> {
  const { snapshot, schema } = chooseSnapshot(metadata, choice);
  const manifests = await listManifests(snapshot, locate, access);
  const nameMapping = nameMappingOf(metadata, path);
  return new ForeignSnapshot({ key, metadata, schema, nameMapping, manifests, locate });
}

async function readManifest(
  manifest: ListedManifest,
  path: string,
  { metadata, locate }: SnapshotParts,
  access: Access,
): Promise<LiveFile[]> {
  access.signal.throwIfAborted();
  const bytes = await readReferred('manifest', path, access);
  const entries = decodeManifest(bytes, { ...manifest, path }, metadata, locate);
  // A file that is cut between two of its blocks is still good Avro.
  const { added, existing } = manifest.tallies ?? {};
  if (added && existing && entries.length < added.files + existing.files) {
    throw new ShoalError(
      'dataCorrupted',
      `the Iceberg manifest "${path}" is damaged: it lacks some of its files`,
    );
  }
  return entries.filter(({ status }) => status !== 'deleted').map(({ file }) => file);
}

/** Opens other engines' tables. Each query looks for the current metadata; the rest never changes. */
export class IcebergSources {
  private readonly snapshots = new LRUCache<string, ForeignSnapshot>({ max: MAX_CACHED_SNAPSHOTS });
  private readonly manifests = new LRUCache<string, readonly LiveFile[]>({
    maxSize: MAX_CACHED_METRICS,
    sizeCalculation: weightOf,
  });
  private readonly fileSets = new LRUCache<string, FileSet>({
    maxSize: MAX_CACHED_METRICS,
    sizeCalculation: ({ files }) => weightOf(files),
  });

  async open(request: OpenRequest): Promise<TableSource> {
    const { paths, access } = request;
    const options = parseIcebergOptions(request.options);
    const candidates = await findMetadata(storagePath(paths[0]), options.version, access);
    // What a cache holds was found within one fence, and may lie outside another.
    const fence = access.confinement?.list;
    const key = JSON.stringify([candidates.map(versionKey), optionsKey(request.options), fence]);
    const snapshot = await cached(this.snapshots, key, request, async () => {
      const version = await newestOf(candidates, access);
      const locate = locatorFor(version.metadata, version.path, options.allowMovedPaths);
      return readSnapshot(key, version, options, locate, access);
    });
    return this.sourceOf(nameOf(request), snapshot, request);
  }

  /** A table whose metadata a catalog has given. */
  async openVersion(
    name: string,
    version: Version,
    choice: SnapshotChoice,
    request: Reading,
  ): Promise<TableSource> {
    const { uuid, currentSnapshotId, lastUpdatedMs } = version.metadata;
    const { snapshotId, timestampMicros } = choice;
    const state = [uuid, currentSnapshotId, lastUpdatedMs, snapshotId, timestampMicros];
    const key = JSON.stringify([version.path, state.join()]);
    const snapshot = await cached(this.snapshots, key, request, () =>
      readSnapshot(key, version, choice, storagePath, request.access),
    );
    return this.sourceOf(name, snapshot, request);
  }

  private sourceOf(name: string, snapshot: ForeignSnapshot, request: Reading) {
    return ForeignSource.open(name, snapshot, (places) =>
      this.loadFiles(snapshot, places, request),
    );
  }

  private async loadFiles(
    snapshot: ForeignSnapshot,
    places: readonly number[],
    request: Reading,
  ): Promise<FileSet> {
    const { parts } = snapshot;
    const fence = request.access.confinement?.list;
    const filesOf = (place: number) => {
      const manifest = parts.manifests[place];
      const path = parts.locate(manifest.path);
      checkInside(fence, [path]);
      // Later snapshots share the manifest. Where its files are depends on where the table is.
      const { uuid, location } = parts.metadata;
      const key = [
        uuid,
        location,
        parts.locate === storagePath,
        manifest.snapshotId,
        manifest.size,
        path,
      ].join('\0');
      return cached(this.manifests, key, request, () =>
        readManifest(manifest, path, parts, request.access),
      );
    };
    const files = await cached(this.fileSets, `${parts.key}${places}`, request, async () =>
      snapshot.fileSet((await mapBounded(places, PARALLEL_READS, filesOf)).flat()),
    );
    if (fence)
      checkInside(
        fence,
        files.files.map(({ path }) => path),
      );
    return files.current();
  }
}
