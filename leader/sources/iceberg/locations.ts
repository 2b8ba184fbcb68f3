// Iceberg records absolute paths, so the files of a table that has moved must be looked for anew.

import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { TableMetadata } from '../../../shared/formats/iceberg/metadata.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import { isRemote } from '../../../shared/storage/storage-for.ts';

/** Where the file of a recorded path is now. */
export type Locate = (recordedPath: string) => string;

export const MOVED_HINT =
  'If the table was moved or copied, read it with iceberg_scan(path, allow_moved_paths = true).';

/** A path as Shoal's storage spells it: Hadoop has other names for S3, and URLs for local files. */
export function storagePath(path: string): string {
  const plain = path.replace(/^s3[an]:/i, 's3:').replace(/^file:(\/\/(localhost(?=\/))?)?/i, '');
  return isRemote(plain) ? plain.replace(/\/+$/, '') : resolve(plain);
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

function isSamePlace(a: string, b: string): boolean {
  const real = (path: string) => (isRemote(path) || !existsSync(path) ? path : realpathSync(path));
  return real(a) === real(b);
}

/** A bucket or a host, or nothing for the file system. */
function storeOf(path: string): string | undefined {
  return /^[^/]+:\/\/[^/]*/.exec(path)?.[0];
}

/** Never leads out of the store that holds `root`. */
function relocator(location: string, root: string): Locate {
  return (recordedPath) => {
    const path = storagePath(recordedPath);
    if (path.startsWith(`${location}/`)) return root + path.slice(location.length);
    if (path.startsWith(`${root}/`)) return path;
    // It was written before an earlier move, or was never in the table's folder.
    const isReachable = storeOf(path) === storeOf(root);
    const inside = Math.max(path.lastIndexOf('/metadata/'), path.lastIndexOf('/data/'));
    const moved = root + path.slice(inside);
    if (inside >= 0 && (!isReachable || isRemote(root) || existsSync(moved))) return moved;
    if (isReachable) return path;
    const message = `cannot tell where "${publicPath(recordedPath)}" has moved to`;
    throw new ShoalError('undefinedFile', `${message}: it is not under the table's location`);
  };
}

/** `metadataPath` is where the metadata was found. */
export function locatorFor(
  metadata: TableMetadata,
  metadataPath: string,
  allowMovedPaths: boolean,
): Locate {
  const folder = folderOf(publicPath(metadataPath));
  const isInTable = folder.endsWith('/metadata');
  const root = isInTable ? folderOf(folder) : folder;
  const location = storagePath(metadata.location);
  if (allowMovedPaths) return relocator(location, root);
  const keptApart = metadata.properties.get('write.metadata.path');
  if (!isInTable || isSamePlace(root, location)) return storagePath;
  if (keptApart && isSamePlace(folder, storagePath(keptApart))) return storagePath;
  const message = `the Iceberg table at "${root}" records its location as "${publicPath(metadata.location)}"`;
  throw new ShoalError('undefinedFile', `${message}, and allow_moved_paths is not set`, {
    hint: MOVED_HINT,
  });
}
