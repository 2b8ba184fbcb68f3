import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { decodeManifest } from '../../shared/formats/iceberg/manifest.ts';
import { decodeManifestList } from '../../shared/formats/iceberg/manifest-list.ts';
import { decodeMetadata, type TableMetadata } from '../../shared/formats/iceberg/metadata.ts';
import type { WritableStorage } from '../../shared/storage/writable.ts';
import { numberOf, type VersionName, versionAt } from './history.ts';
import { decodeProperties } from './properties.ts';
import { type Manifest, once, TableVersion } from './table-version.ts';

const METADATA_SUFFIX = '.metadata.json';
const CACHED_VERSIONS = 8;

export const versionNamed = (path: string): VersionName => posix.basename(path, METADATA_SUFFIX);

/**
 * One table's files, and the versions of it that were used last. Whatever path a file was recorded
 * under, it is looked for here, so a copy of the warehouse never touches the original.
 */
export class TableFolder {
  private readonly cached = new LRUCache<VersionName, () => Promise<TableVersion>>({
    max: CACHED_VERSIONS,
  });
  /** It outlasts any number of visits to the past. */
  private newest: TableVersion | undefined;
  /** By path, those of the version that was listed or written last. */
  private recentManifests = new Map<string, Manifest>();

  constructor(
    readonly path: string,
    readonly storage: WritableStorage,
  ) {}

  dataFile(recorded: string): string {
    return `${this.path}/data/${posix.basename(recorded)}`;
  }

  metadataFile(recorded: string): string {
    return `${this.path}/metadata/${posix.basename(recorded)}`;
  }

  versionFile(name: VersionName): string {
    return this.metadataFile(name + METADATA_SUFFIX);
  }

  async read(path: string): Promise<Uint8Array> {
    const bytes = await this.storage.get(path);
    if (bytes) return bytes;
    throw this.missing(path);
  }

  protected missing(path: string): ShoalError {
    return new ShoalError('ioError', `the table's file "${path}" is missing`, {
      hint: 'Something other than this leader has removed it, or --data was copied while in use. Copy it with shoal backup and shoal restore.',
    });
  }

  async version(name: VersionName): Promise<TableVersion> {
    if (name === this.newest?.name) return this.newest;
    const load = this.cached.get(name) ?? once(() => this.load(name));
    this.cached.set(name, load);
    const version = await load();
    if (!this.newest || numberOf(name) >= numberOf(this.newest.name)) this.newest = version;
    return version;
  }

  /** The name of the version that was current at a moment, in the history of `newest`. */
  nameAt(newest: VersionName, atMs: number): Promise<VersionName | undefined> {
    return versionAt(newest, atMs, async (name) => (await this.version(name)).properties.landmarks);
  }

  /** Takes a version that has just been written, so that none of it is read back. */
  remember(version: TableVersion, manifests: readonly Manifest[]): void {
    this.newest = version;
    this.cached.set(version.name, async () => version);
    this.share(manifests);
  }

  /** Reads a version, and leaves the cache of versions as it is. */
  async load(name: VersionName): Promise<TableVersion> {
    const path = this.versionFile(name);
    const metadata = decodeMetadata(await this.read(path), path);
    const manifests = once(() => this.listManifests(metadata));
    return new TableVersion(name, path, metadata, decodeProperties(metadata.properties), manifests);
  }

  private async listManifests(metadata: TableMetadata): Promise<readonly Manifest[]> {
    const recorded = metadata.snapshots.at(-1)?.manifestList;
    if (!recorded) return [];
    const listPath = this.metadataFile(recorded);
    const manifests = decodeManifestList(await this.read(listPath), listPath).map((file) => {
      const listed = { ...file, path: this.metadataFile(file.path) };
      const read = async () =>
        decodeManifest(await this.read(listed.path), listed, metadata, (at) => this.dataFile(at));
      return this.recentManifests.get(listed.path) ?? { listed, entries: once(read) };
    });
    this.share(manifests);
    return manifests;
  }

  private share(manifests: readonly Manifest[]): void {
    this.recentManifests = new Map(manifests.map((manifest) => [manifest.listed.path, manifest]));
  }
}
