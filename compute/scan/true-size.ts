import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Access, isImmutable, type StoredFile } from '../../shared/storage/storage.ts';
import { storageFor } from '../../shared/storage/storage-for.ts';

/**
 * A manifest's word for a file's size spares a request, but some writers get it wrong. If `read`
 * fails, and the file proves to be of another size, it is read again as it is.
 */
export async function withTrueSize<File extends StoredFile, T>(
  file: File,
  access: Access,
  read: (file: File) => Promise<T>,
): Promise<T> {
  try {
    return await read(file);
  } catch (error) {
    if (!(error instanceof ShoalError) || !isImmutable(file.version)) throw error;
    const listed = await storageFor(file.path, access)
      .list(file.path)
      .catch(() => []);
    const found = listed.find(({ path }) => path === file.path);
    if (!found || found.size === file.size) throw error;
    return read({ ...file, size: found.size, version: found.version });
  }
}
