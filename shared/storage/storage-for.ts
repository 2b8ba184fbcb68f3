import { ShoalError } from '../errors/shoal-error.ts';
import { LOCAL_STORAGE } from './local-storage.ts';
import type { Storage } from './storage.ts';

const URL_SCHEME = /^[a-z][a-z0-9+.-]+:\/\//i;

export function storageFor(path: string): Storage {
  const scheme = URL_SCHEME.exec(path)?.[0];
  if (scheme === undefined) return LOCAL_STORAGE;
  throw new ShoalError('featureNotSupported', `${scheme} paths are not supported`, {
    hint: 'Give the path of a file that every node can see.',
  });
}
