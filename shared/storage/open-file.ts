import type { Access, RangeRead, StoredFile } from './storage.ts';
import { storageFor } from './storage-for.ts';

/** A version of a file, and the way to its bytes. */
export interface OpenFile extends StoredFile {
  /** Ask for exact ranges: remote ones that lie close, also across calls, share a request. */
  read(ranges: readonly RangeRead[]): Promise<void>;
}

export function openFile(file: StoredFile, access: Access): OpenFile {
  const { path, size, version } = file;
  const storage = storageFor(path, access);
  return { path, size, version, read: (ranges) => storage.read(file, ranges) };
}
