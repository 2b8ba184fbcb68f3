import type { ContentFile, LiveFile } from '../../shared/formats/iceberg/model.ts';
import type { TableSketch } from '../../shared/statistics/table-sketch.ts';
import type { VersionName } from './history.ts';

/** What one statement did to a table's rows. Its files are durable already. */
export interface TableChange {
  /**
   * `modify` deletes rows and may add some. `overwrite` drops every file that the table had.
   * `compact` replaces files by others with the same rows, less those deleted. `expire` gives up
   * old snapshots.
   */
  readonly kind: 'append' | 'modify' | 'overwrite' | 'compact' | 'analyze' | 'expire';
  /** Data files and position deletes. */
  readonly added: readonly ContentFile[];
  /** Of `compact`: the paths of the data and delete files that go. */
  readonly removed: readonly string[];
  /** Of `modify`: the paths of the data files that its position deletes point into. */
  readonly deletedFrom: readonly string[];
  /** Of all the table's rows after `overwrite` and `analyze`, else of the new rows. */
  readonly sketch?: TableSketch;
  /** Of `expire`: the oldest version that stays. */
  readonly keepFrom?: VersionName;
}

/** For a change that names no file. */
export const NO_FILES = { added: [], removed: [], deletedFrom: [] } as const;

/** One state of a table. The same object stands for the same state, so it can key a cache. */
export interface TableContents {
  /** Data files and position deletes. */
  readonly files: readonly LiveFile[];
  readonly sketch: TableSketch | undefined;
  /** The Iceberg metadata file of the last commit, absolute. A new table has none yet. */
  readonly metadataLocation: string | undefined;
}
