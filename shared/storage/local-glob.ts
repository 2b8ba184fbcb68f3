// Glob libraries pass over a directory that they cannot read, which would drop rows silently, and
// give a meaning to braces, parentheses and backslashes, which real names hold.

import type { Dirent } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { isGlob, nameMatcher } from './glob.ts';

interface Part {
  readonly text: string;
  readonly matcher: RegExp;
}

const ANY_DEPTH = '**';

function ignoreAbsence(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
}

async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(ignoreAbsence))?.isFile() ?? false;
}

/** `prefix` is empty or ends in a slash. `listing` is its contents, if they have been read. */
async function walk(
  prefix: string,
  [part, ...rest]: readonly Part[],
  signal: AbortSignal,
  listing?: readonly Dirent[],
): Promise<string[]> {
  signal.throwIfAborted();
  if (!isGlob(part.text)) {
    const path = prefix + part.text;
    if (rest.length > 0) return walk(`${path}/`, rest, signal);
    return (await isFile(path)) ? [path] : [];
  }
  const entries =
    listing ?? (await readdir(prefix || '.', { withFileTypes: true }).catch(ignoreAbsence)) ?? [];
  // A name that holds wildcards itself, such as `[2024]`, matches its own spelling too.
  const matches = entries.filter(({ name }) => name === part.text || part.matcher.test(name));
  let found: (string[] | Promise<string[]>)[];
  if (part.text === ANY_DEPTH) {
    // Links are not followed here, since they can form loops.
    const folders = matches.filter((entry) => entry.isDirectory());
    found = folders.map(({ name }) => walk(`${prefix}${name}/`, [part, ...rest], signal));
    found.push(walk(prefix, rest, signal, entries));
  } else if (rest.length > 0) {
    const folders = matches.filter((entry) => !entry.isFile());
    found = folders.map(({ name }) => walk(`${prefix}${name}/`, rest, signal));
  } else {
    found = matches.map(async (entry) => {
      const path = prefix + entry.name;
      return entry.isFile() || (entry.isSymbolicLink() && (await isFile(path))) ? [path] : [];
    });
  }
  return (await Promise.all(found)).flat();
}

/** The files that match, sorted. */
export async function expandGlob(pattern: string, signal: AbortSignal): Promise<string[]> {
  const texts = pattern.split('/');
  if (texts.at(-1) === ANY_DEPTH) texts.push('*');
  const parts = texts.map((text) => ({ text, matcher: nameMatcher(text) }));
  return [...new Set(await walk('', parts, signal))].sort();
}
