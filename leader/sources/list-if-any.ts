import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Access, ListedFile } from '../../shared/storage/storage.ts';
import { storageFor } from '../../shared/storage/storage-for.ts';

/** None, rather than an error, if there is none. */
export async function listIfAny(pattern: string, access: Access): Promise<ListedFile[]> {
  try {
    return await storageFor(pattern, access).list(pattern);
  } catch (error) {
    if (error instanceof ShoalError && error.condition === 'undefinedFile') return [];
    throw error;
  }
}
