// Iceberg records absolute paths, so the files of a table that has moved must be looked for anew.

import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path/posix';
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
function storeOf(path: string): string {
  return /^[^/]+:\/\/[^/]*/.exec(path)?.[0] ?? '';
}

/** For a file that is not under the table's location: where it may be now, the likeliest first. */
function whereabouts(path: string, location: string, root: string): string[] {
  const store = storeOf(root);
  const keyOf = (full: string) => full.slice(storeOf(full).length) || '/';
  const places: string[] = [];
  // It was added from elsewhere, and has stayed there or moved along with the table.
  if (storeOf(path) === store) places.push(path);
  if (storeOf(path) === storeOf(location)) {
    places.push(store + join(keyOf(root), relative(keyOf(location), keyOf(path))));
  }
  // Or it was written before an earlier move.
  const inside = Math.max(path.lastIndexOf('/metadata/'), path.lastIndexOf('/data/'));
  if (inside < 0) return places;
  const moved = root + path.slice(inside);
  const isOfTable = basename(path.slice(0, inside)) === basename(location);
  return isOfTable ? [moved, ...places] : [...places, moved];
}

/** Never leads out of the store that holds `root`. */
function relocator(location: string, root: string): Locate {
  return (recordedPath) => {
    const path = storagePath(recordedPath);
    if (path.startsWith(`${location}/`)) return root + path.slice(location.length);
    if (path.startsWith(`${root}/`)) return path;
    const places = whereabouts(path, location, root);
    const place = places.find((each) => isRemote(each) || existsSync(each)) ?? places.at(0);
    if (place !== undefined) return place;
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
