import { defined } from '../../shared/errors/assert.ts';
import type { ManifestEntry } from '../../shared/formats/iceberg/manifest.ts';
import type { ManifestFile } from '../../shared/formats/iceberg/manifest-list.ts';
import type { Snapshot, TableMetadata } from '../../shared/formats/iceberg/metadata.ts';
import type { Schema } from '../../shared/formats/iceberg/schema.ts';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import type { VersionName } from './history.ts';
import type { Properties } from './properties.ts';
import type { TableContents } from './table-change.ts';

export const PARALLEL_READS = 16;

/** The versions that list a manifest share this object, and so read it once between them. */
export interface Manifest {
  readonly listed: ManifestFile;
  entries(): Promise<readonly ManifestEntry[]>;
}

/** Loads at the first call, and again only after a failure. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

/** One metadata file of a table. The rest is read when it is asked for, which an append never does. */
export class TableVersion {
  constructor(
    readonly name: VersionName,
    readonly path: string,
    readonly metadata: TableMetadata,
    readonly properties: Properties,
    readonly manifests: () => Promise<readonly Manifest[]>,
  ) {}

  readonly contents = once(async (): Promise<TableContents> => {
    const manifests = await this.manifests();
    const entries = await mapBounded(manifests, PARALLEL_READS, (each) => each.entries());
    const files = entries.flatMap((each) => each.map(({ file }) => file));
    return { files, sketch: this.properties.sketch, metadataLocation: this.path };
  });

  get snapshot(): Snapshot | undefined {
    return this.metadata.snapshots.at(-1);
  }

  /** Undefined if this version left the table's files as they were. */
  get operation(): string | undefined {
    const isOwn = this.snapshot?.timestampMs === this.metadata.lastUpdatedMs;
    return isOwn ? this.snapshot?.summary.get('operation') : undefined;
  }

  get schema(): Schema {
    return defined(this.metadata.schemas.at(-1), 'schema');
  }
}
