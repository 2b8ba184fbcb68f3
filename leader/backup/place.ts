import { setMaxListeners } from 'node:events';
import { readdir } from 'node:fs/promises';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { dataRoot } from '../../shared/storage/data-root.ts';
import { withoutLinks } from '../../shared/storage/fence.ts';
import { isAbsence } from '../../shared/storage/local-glob.ts';
import type { Access } from '../../shared/storage/storage.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import type { StoredEntry, WritableStorage } from '../../shared/storage/writable.ts';
import { writableStorageFor } from '../../shared/storage/writable-for.ts';
import { secretIn } from '../secrets/environment-secret.ts';

/** A draft that a killed writer left, or a file manager's note. */
const LITTER = /\/\.([\da-f]+\.tmp|DS_Store)$/;

/** One side of a backup or a restore: a folder, or a prefix on S3. */
export interface Place {
  /** The flag that named it. */
  readonly flag: string;
  readonly root: string;
  readonly storage: WritableStorage;
  readonly access: Access;
}

export function placeOf(flag: string, given: string, signal: AbortSignal): Place {
  const root = dataRoot(given, flag);
  // Every request that is under way listens.
  setMaxListeners(0, signal);
  const access = { secrets: [secretIn(process.env)], signal, counters: {} };
  return { flag, root, storage: writableStorageFor(root, access), access };
}

export function refuseOverlap(a: Place, b: Place): void {
  const [outer, inner] = [a, b]
    .map((place) => ({ ...place, real: `${withoutLinks(place.root)}/` }))
    .sort((x, y) => x.real.length - y.real.length);
  if (!inner.real.startsWith(outer.real)) return;
  const relation = inner.real === outer.real ? 'is the same place as' : 'lies inside';
  const message = `${inner.flag} "${inner.root}" ${relation} ${outer.flag} "${outer.root}"`;
  throw new ShoalError('invalidParameterValue', message, {
    hint: 'Keep a backup apart from its warehouse.',
  });
}

/** By path. */
export async function filesUnder({ root, storage }: Place, folder: string) {
  const files = new Map<string, StoredEntry>();
  for await (const entry of storage.walk(`${root}/${folder}`)) files.set(entry.path, entry);
  return files;
}

/** The first file that keeps a place from counting as empty. */
export async function firstFile(place: Place, spared?: string): Promise<string | undefined> {
  for await (const path of pathsIn(place)) {
    if (!LITTER.test(path) && path !== spared) return path;
  }
  return undefined;
}

/** The top of a mounted disk has a `lost+found`, which only root can list. */
async function* pathsIn({ root, storage }: Place): AsyncIterable<string> {
  if (isRemote(root)) {
    for await (const { path } of storage.walk(root)) yield path;
    return;
  }
  const entries = await readdir(root, { withFileTypes: true }).catch((error) => {
    if (isAbsence(error)) return [];
    throw new ShoalError('ioError', `could not list "${root}": ${error.code}`);
  });
  for (const entry of entries.filter(({ name }) => name !== 'lost+found')) {
    if (!entry.isDirectory()) yield `${root}/${entry.name}`;
    else for await (const { path } of storage.walk(`${root}/${entry.name}`)) yield path;
  }
}
