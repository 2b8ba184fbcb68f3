// Keeps a user who is not an administrator within the path prefixes that it was granted.

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ShoalError } from '../errors/shoal-error.ts';
import { isGlob, literalPrefix } from './glob.ts';
import { publicPath } from './public-path.ts';
import type { Storage } from './storage.ts';

export const URL_SCHEME = /^[a-z][a-z0-9+.-]+:\/\//i;
const MAX_PATH_LENGTH = 4096;
const WEB = /^https?:/i;
/** What a server might take for a separator or a way up, though the URL standard does not. */
const UNCLEAR_URL = /%2f|%5c|%25(?:25)*(?:2e|2f|5c)|\/(?:\.|%2e){2}(?:;|%3b|%00)/i;
const UNCLEAR_KEY = /(?:^|\/)\.\.?(?:\/|$)|\/\/|\\/;

export interface Fence {
  readonly privilege: 'read' | 'write';
  readonly prefixes: readonly string[];
  /** Prefixes that stay closed, whatever is granted above them. */
  readonly barred: readonly string[];
}

/** The fences of one access, by what they stop. A file can only be read once it has been listed. */
export interface Confinement {
  readonly list?: Fence;
  readonly redirect?: Fence;
  readonly write?: Fence;
}

export function withSlashOf(given: string, path: string): string {
  return given.endsWith('/') && !path.endsWith('/') ? `${path}/` : path;
}

/** With the links followed in as much of it as exists. */
export function withoutLinks(path: string): string {
  if (URL_SCHEME.test(path)) return path;
  const name = resolve(path);
  const real = existsSync(name)
    ? realpathSync(name)
    : join(withoutLinks(dirname(name)), basename(name));
  return withSlashOf(path, real);
}

/** The one spelling of a path, links aside. Undefined if its store might take it for another. */
export function plainPath(path: string): string | undefined {
  const scheme = URL_SCHEME.exec(path)?.[0];
  if (!scheme && path.length > MAX_PATH_LENGTH) return undefined;
  if (!scheme) return path.includes('\0') ? undefined : withSlashOf(path, resolve(path));
  if (WEB.test(scheme)) {
    const url = URL.parse(path);
    return url && !UNCLEAR_URL.test(url.pathname) ? url.origin + url.pathname : undefined;
  }
  const key = path.slice(scheme.length);
  return UNCLEAR_KEY.test(key) ? undefined : scheme.toLowerCase() + key;
}

/** A test of whether a path, with its links followed, lies within the fence. */
export function insideOf(fence: Fence): (path: string) => boolean {
  const [prefixes, barred] = [fence.prefixes, fence.barred].map((all) => all.map(withoutLinks));
  return (path) => {
    const plain = plainPath(path);
    if (plain === undefined) return false;
    const real = withoutLinks(plain);
    if (barred.some((prefix) => `${real}/`.startsWith(prefix))) return false;
    return prefixes.some((prefix) => real.startsWith(prefix));
  };
}

export function outside({ privilege }: Fence, path: string, why = ''): ShoalError {
  const message = `permission denied to ${privilege} "${publicPath(path)}"${why}`;
  const hint = `An administrator can GRANT ${privilege.toUpperCase()} ON PATH 'prefix' TO a user.`;
  return new ShoalError('insufficientPrivilege', message, { hint });
}

export function checkInside(fence: Fence | undefined, paths: readonly string[]): void {
  if (!fence) return;
  const isInside = insideOf(fence);
  const stray = paths.find((path) => !isInside(path));
  if (stray !== undefined) throw outside(fence, stray);
}

export function fencedStorage(storage: Storage, fence: Fence): Storage {
  return {
    async list(given) {
      const isInside = insideOf(fence);
      // The system takes ".." from where a link leads, and the check from where it stands.
      const climbs = !URL_SCHEME.test(given) && given.split('/').includes('..');
      const pattern = climbs ? withSlashOf(given, resolve(given)) : given;
      const searches = isGlob(pattern) && !WEB.test(pattern);
      const start = searches ? literalPrefix(pattern).replace(/[^/]*$/, '') || './' : pattern;
      if (!isInside(start)) throw outside(fence, given);
      const files = await storage.list(pattern);
      if (files.every(({ path }) => isInside(path))) return files;
      throw outside(fence, given, ': some of its files are outside the grant');
    },
    read: (file, ranges) => storage.read(file, ranges),
    stream: (file) => storage.stream(file),
  };
}
