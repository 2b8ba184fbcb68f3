import { type Dirent, existsSync, readdir } from 'node:fs';
import { join } from 'node:path';
import { type FileSystemAdapter, glob } from 'tinyglobby';

const WILDCARD = /[*?[]/;

export function isGlob(pattern: string): boolean {
  return WILDCARD.test(pattern);
}

/** Splits off the leading directories that need no matching, such as a real `[2024]`. */
function splitPattern(pattern: string): { base: string; rest: string } {
  const parts = pattern.split('/');
  let base = '';
  while (parts.length > 1 && (!isGlob(parts[0]) || existsSync(base + parts[0]))) {
    base += `${parts.shift()}/`;
  }
  return { base, rest: parts.join('/') };
}

/** The files that match, sorted. Only `*`, `**`, `?` and `[...]` are special. */
export async function expandGlob(pattern: string, signal: AbortSignal): Promise<string[]> {
  const { base, rest } = splitPattern(pattern);
  // The library passes over a directory that it cannot read, which would drop rows silently.
  let failure: Error | undefined;
  const strictReaddir = (
    path: string,
    options: { withFileTypes: true },
    done: (error: Error | null, entries: Dirent[]) => void,
  ) =>
    readdir(path, options, (error, entries) => {
      if (error && error.code !== 'ENOENT' && error.code !== 'ENOTDIR') failure ??= error;
      done(error, entries);
    });
  const matches = await glob(
    rest.replace(/[(){}|+@\\"]|(?<!\[)!/g, '\\$&').replaceAll('[!', '[^'),
    {
      cwd: base || '.',
      expandDirectories: false,
      fs: { readdir: strictReaddir as FileSystemAdapter['readdir'] },
      signal,
    },
  );
  signal.throwIfAborted();
  if (failure) throw failure;
  return matches.sort().map((match) => join(base, match));
}
