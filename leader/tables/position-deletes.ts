// What the leader needs of position deletes: where they point. Only the nodes apply them.

import { DELETED_PATH_ID, type LiveFile } from '../../shared/formats/iceberg/model.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import { partitionKey } from './live-files.ts';

/** Positions, by the recorded path of their data file. */
export type DeletedRows = Map<string, Set<number>>;

/** Judged without reading the delete file, so it errs towards true. */
export function mayPointInto(deletes: LiveFile, data: LiveFile): boolean {
  if (deletes.sequence < data.sequence || partitionKey(deletes) !== partitionKey(data))
    return false;
  const { lower, upper } = deletes.metrics.get(DELETED_PATH_ID) ?? {};
  if (typeof lower !== 'string' || typeof upper !== 'string') return true;
  const path = data.recordedPath;
  return compareDatums(lower, path) <= 0 && compareDatums(path, upper) <= 0;
}

export async function decodeDeletes(bytes: Uint8Array, into: DeletedRows): Promise<void> {
  const { parquetReadObjects } = await import('hyparquet');
  for (const row of await parquetReadObjects({ file: new Uint8Array(bytes).buffer })) {
    const positions = into.get(row.file_path) ?? new Set();
    into.set(row.file_path, positions.add(Number(row.pos)));
  }
}
