import { buffer } from 'node:stream/consumers';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { literalGlob } from '../../../shared/storage/glob.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import { storageFor } from '../../../shared/storage/storage-for.ts';
import { listIfAny } from '../list-if-any.ts';
import { MOVED_HINT } from './locations.ts';

const MAX_FILE_MIB = 500;

export function isWeb(path: string): boolean {
  return /^https?:/i.test(path);
}

/** The files whose names are `path`, taken to the letter, followed by what `glob` matches. */
export async function findFiles(path: string, access: Access, glob = ''): Promise<ListedFile[]> {
  const literal = isWeb(path) ? path : literalGlob(path);
  return listIfAny(literal + glob, access);
}

export async function readWhole(file: ListedFile, access: Access): Promise<Buffer> {
  if (file.size <= MAX_FILE_MIB * 2 ** 20)
    return buffer(storageFor(file.path, access).stream(file));
  const message = `"${file.path}" is over ${MAX_FILE_MIB} MiB, too large to be Iceberg metadata`;
  throw new ShoalError('programLimitExceeded', message);
}

/** A file that the table's metadata refers to. */
export async function readReferred(what: string, path: string, access: Access): Promise<Buffer> {
  const [file] = await findFiles(path, access);
  if (file) return readWhole(file, access);
  throw new ShoalError(
    'undefinedFile',
    `the Iceberg ${what} "${publicPath(path)}" does not exist`,
    {
      hint: `The snapshot may have expired. ${MOVED_HINT}`,
    },
  );
}
