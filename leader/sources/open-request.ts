import type { Access, ListedFile } from '../../shared/storage/storage.ts';
import { storageFor } from '../../shared/storage/storage-for.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { mapBounded } from './map-bounded.ts';

export interface OpenRequest {
  /** Undefined for a bare path in FROM. */
  readonly function: 'read_parquet' | undefined;
  /** Each is a path or a glob. */
  readonly paths: readonly string[];
  readonly options: ReadonlyMap<string, Datum>;
  readonly useCache: boolean;
  readonly access: Access;
}

const PARALLEL_LISTINGS = 64;

/** Each query lists its files again, and so learns their present versions. */
export async function listFiles({ paths, access }: OpenRequest): Promise<ListedFile[]> {
  const list = (path: string) => storageFor(path, access).list(path);
  return (await mapBounded(paths, PARALLEL_LISTINGS, list)).flat();
}
