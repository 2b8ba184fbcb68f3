import { mapBounded } from '../../shared/storage/concurrently.ts';
import { publicPath } from '../../shared/storage/public-path.ts';
import type { Access, ListedFile } from '../../shared/storage/storage.ts';
import { storageFor } from '../../shared/storage/storage-for.ts';
import type { Options, ReadOptions } from './read-options.ts';

export type Reader = 'read_parquet' | 'read_csv' | 'read_json' | 'read_ndjson';

export interface OpenRequest extends Pick<ReadOptions, 'partitionTypes'> {
  /** Undefined for a bare path in FROM. */
  readonly function: Reader | 'iceberg_scan' | undefined;
  /** Each is a path or a glob. */
  readonly paths: readonly string[];
  readonly options: Options;
  readonly useCache: boolean;
  readonly access: Access;
}

const PARALLEL_LISTINGS = 64;

/** What EXPLAIN calls the files. */
export function nameOf({ paths }: OpenRequest): string {
  const first = publicPath(paths[0]);
  return paths.length > 1 ? `${first} and ${paths.length - 1} more` : first;
}

/** Each query lists its files again, and so learns their present versions. */
export async function listFiles({ paths, access }: OpenRequest): Promise<ListedFile[]> {
  const list = (path: string) => storageFor(path, access).list(path);
  return (await mapBounded(paths, PARALLEL_LISTINGS, list)).flat();
}
