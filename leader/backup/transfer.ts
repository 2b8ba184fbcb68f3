// Moves the files of tables, which never change, between two places, in bounded memory.

import { createHash } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import { immutableFile } from '../../shared/storage/storage.ts';
import { storageFor } from '../../shared/storage/storage-for.ts';
import type { SavedFile } from './format.ts';
import type { Place } from './place.ts';

/** Up to this size a file is read whole, and its cost is the wait for a request or a sync. */
const SMALL_BYTES = 1024 * 1024;
const SMALL_AT_ONCE = 32;
/** On its way to S3, each holds a few parts of 8 MiB. */
const LARGE_AT_ONCE = 4;

/** Only metadata files come without a size. */
export interface WantedFile {
  readonly name: string;
  readonly size?: number;
}

export interface Tally {
  files: number;
  bytes: number;
}

export function tallyOf(files: readonly { readonly size: number }[]): Tally {
  return { files: files.length, bytes: files.reduce((sum, { size }) => sum + size, 0) };
}

export class MissingFile extends ShoalError {
  constructor(readonly path: string) {
    super('undefinedFile', `file "${path}" does not exist`);
  }
}

const isSmall = ({ size = 0 }: WantedFile) => size <= SMALL_BYTES;

/** After a failure it starts no more, and lets those under way end, so that none leaves a draft. */
export async function forEachFile<T extends WantedFile>(
  files: readonly T[],
  work: (file: T) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  async function attempt(file: T): Promise<void> {
    if (failures.length === 0) await work(file).catch((error) => failures.push(error));
  }
  const large = files.filter((file) => !isSmall(file));
  await Promise.all([
    mapBounded(files.filter(isSmall), SMALL_AT_ONCE, attempt),
    mapBounded(large, LARGE_AT_ONCE, attempt),
  ]);
  if (failures.length > 0) throw failures[0];
}

async function* piecesOf({ root, storage, access }: Place, file: WantedFile) {
  const path = `${root}/${file.name}`;
  access.signal.throwIfAborted();
  if (file.size === undefined || isSmall(file)) {
    const bytes = await storage.get(path);
    if (!bytes) throw new MissingFile(path);
    yield bytes;
    return;
  }
  try {
    yield* storageFor(path, access).stream(immutableFile(path, file.size));
  } catch (error) {
    throw ShoalError.from(error).condition === 'undefinedFile' ? new MissingFile(path) : error;
  }
}

/** Reads a file through, and gives each piece to `take`. */
export async function measure(
  from: Place,
  file: WantedFile,
  take?: (piece: Uint8Array) => Promise<void>,
): Promise<SavedFile> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const piece of piecesOf(from, file)) {
    hash.update(piece);
    size += piece.length;
    await take?.(piece);
  }
  return { name: file.name, size, sha256: hash.digest('hex') };
}

/** The copy gets its name only when it is whole and durable, and `check` has passed it. */
export async function copyFile(
  from: Place,
  to: Place,
  file: WantedFile,
  check: (found: SavedFile) => void,
): Promise<SavedFile> {
  const upload = to.storage.create(`${to.root}/${file.name}`);
  try {
    const found = await measure(from, file, (piece) => upload.append([piece]));
    check(found);
    await upload.finish();
    return found;
  } catch (error) {
    await upload.abort();
    throw error;
  }
}
