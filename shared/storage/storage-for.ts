import { ShoalError } from '../errors/shoal-error.ts';
import { localStorage } from './local-storage.ts';
import type { Access, Storage } from './storage.ts';

const URL_SCHEME = /^[a-z][a-z0-9+.-]+:\/\//i;

export function isRemote(path: string): boolean {
  return URL_SCHEME.test(path);
}

export function storageFor(path: string, access: Access): Storage {
  const scheme = URL_SCHEME.exec(path)?.[0];
  if (scheme === undefined) return localStorage(access);
  throw new ShoalError('featureNotSupported', `${scheme} paths are not supported`, {
    hint: 'Give the path of a file that every node can see.',
  });
}
