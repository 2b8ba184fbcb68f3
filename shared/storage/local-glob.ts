// Glob libraries pass over a directory that they cannot read, which would drop rows silently, and
// give a meaning to braces, parentheses and backslashes, which real names hold.

import { type Dirent, readdirSync, statSync } from 'node:fs';
import { ANY_DEPTH, type GlobPart, globParts, isGlob } from './glob.ts';

/** The files that match, and undefined after each directory, where the caller may pause. */
type Matches = Generator<string | undefined>;

export function isAbsence(error: unknown): boolean {
  if (!(error instanceof Error && 'code' in error)) return false;
  return error.code === 'ENOENT' || error.code === 'ENOTDIR';
}

function unlessAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

export function isFile(path: string): boolean {
  return unlessAbsent(() => statSync(path, { throwIfNoEntry: false }))?.isFile() ?? false;
}

/** `prefix` is empty or ends in a slash. `listing` is its contents, if they have been read. */
function* walk(prefix: string, parts: readonly GlobPart[], listing?: readonly Dirent[]): Matches {
  const [{ text, matcher }, ...rest] = parts;
  if (!isGlob(text)) {
    if (rest.length > 0) yield* walk(`${prefix}${text}/`, rest);
    else if (isFile(prefix + text)) yield prefix + text;
    return;
  }
  const entries =
    listing ?? unlessAbsent(() => readdirSync(prefix || '.', { withFileTypes: true })) ?? [];
  yield undefined;
  if (text === ANY_DEPTH) yield* walk(prefix, rest, entries);
  for (const entry of entries) {
    // A name that holds wildcards itself, such as `[2024]`, matches its own spelling too.
    if (entry.name !== text && !matcher.test(entry.name)) continue;
    const path = prefix + entry.name;
    if (text === ANY_DEPTH) {
      // Links are not followed here, since they can form loops.
      if (entry.isDirectory()) yield* walk(`${path}/`, parts);
    } else if (rest.length > 0) {
      if (!entry.isFile()) yield* walk(`${path}/`, rest);
    } else if (entry.isFile() || (entry.isSymbolicLink() && isFile(path))) {
      yield path;
    }
  }
}

/** A file may come twice, if the pattern has several `**`. */
export function expandGlob(pattern: string): Matches {
  return walk('', globParts(pattern));
}
