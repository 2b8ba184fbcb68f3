import { copyBytes } from '../memory/copy-bytes.ts';
import type { Access, RangeRead, StoredFile } from './storage.ts';
import { isRemote, storageFor } from './storage-for.ts';

/** About what arrives in the time that a request waits for its first byte. */
const SMALL_FILE_BYTES = 2 * 1024 * 1024;

/** A version of a file, and the way to its bytes. */
export interface OpenFile extends StoredFile {
  /** Ask for exact ranges: remote ones that lie close, also across calls, share a request. */
  read(ranges: readonly RangeRead[]): Promise<void>;
}

export function openFile(file: StoredFile, access: Access): OpenFile {
  const { path, size, version, tail } = file;
  const storage = storageFor(path, access);
  return { path, size, version, tail, read: (ranges) => storage.read(file, ranges) };
}

/** Whether the file is had sooner whole than in parts. */
export function isSmallObject({ path, size }: StoredFile): boolean {
  return size <= SMALL_FILE_BYTES && isRemote(path);
}

/** The first read that goes beyond its known tail fetches all of the file, for the later ones too. */
export function openWhole(file: StoredFile, access: Access): OpenFile {
  const parts = openFile(file, access);
  const tailStart = file.size - (file.tail?.length ?? 0);
  let whole: Promise<Uint8Array> | undefined;
  async function fetchWhole(): Promise<Uint8Array> {
    const into = Buffer.allocUnsafeSlow(file.size);
    await parts.read([{ offset: 0, into }]);
    return into;
  }
  async function read(ranges: readonly RangeRead[]): Promise<void> {
    const inside = ranges.every(({ offset, into }) => offset + into.length <= file.size);
    if (!inside || ranges.every(({ offset }) => offset >= tailStart)) return parts.read(ranges);
    whole ??= fetchWhole();
    const bytes = await whole;
    for (const { offset, into } of ranges) {
      copyBytes(bytes.subarray(offset, offset + into.length), into, 0);
    }
  }
  return { ...parts, read };
}
