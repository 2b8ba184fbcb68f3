import { ShoalError } from '../errors/shoal-error.ts';
import { fencedStorage, URL_SCHEME } from './fence.ts';
import { localStorage } from './local-storage.ts';
import type { Origin } from './remote/origin.ts';
import { RemoteStorage } from './remote/remote-storage.ts';
import type { Access, Storage } from './storage.ts';

const openS3 = async (access: Access) => new (await import('./s3/s3-origin.ts')).S3Origin(access);
const openWeb = async () => new (await import('./remote/web-origin.ts')).WebOrigin();

/** Their libraries take a while to load, which a query of local files does not wait for. */
const ORIGINS = new Map<string, (access: Access) => Promise<Origin>>([
  ['s3://', openS3],
  ['http://', openWeb],
  ['https://', openWeb],
]);

/** All the reads of one access meet in one place, so that they can share requests. */
const opened = new WeakMap<Access, Map<string, Storage>>();

export function isRemote(path: string): boolean {
  return URL_SCHEME.test(path);
}

export function storageFor(path: string, access: Access): Storage {
  const storage = storageAt(path, access);
  const fence = access.confinement?.list;
  return fence ? fencedStorage(storage, fence) : storage;
}

function storageAt(path: string, access: Access): Storage {
  const scheme = URL_SCHEME.exec(path)?.[0].toLowerCase();
  if (scheme === undefined) return localStorage(access);
  const open = ORIGINS.get(scheme);
  if (!open) {
    throw new ShoalError('featureNotSupported', `${scheme} paths are not supported`, {
      hint: 'Give an s3://, http:// or https:// URL, or the path of a file that every node can see.',
    });
  }
  const storages = opened.get(access) ?? new Map<string, Storage>();
  const storage = storages.get(scheme) ?? new RemoteStorage(open(access), access);
  opened.set(access, storages.set(scheme, storage));
  return storage;
}
