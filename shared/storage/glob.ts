import { ShoalError } from '../errors/shoal-error.ts';

const WILDCARD = /[*?[]/;
/** Stars, a class such as `[a-c]` or `[!a]`, or one character. */
const TOKEN = /\*+|\[[!^]?\]?[^\]]*\]|./gsu;

export const ANY_DEPTH = '**';

export interface GlobPart {
  readonly text: string;
  readonly matcher: RegExp;
}

export function isGlob(pattern: string): boolean {
  return WILDCARD.test(pattern);
}

function sourceOf(token: string): string {
  if (token === '?') return '.';
  if (!token.startsWith('[') || token === '[') return token.replace(/[$()+.[\\\]^{|}]/, '\\$&');
  return `[${token
    .slice(1, -1)
    .replace(/[[\\\]]/g, '\\$&')
    .replace(/^!/, '^')}]`;
}

/**
 * A test of a name against one part of a glob, in which only `*`, `?` and `[...]` are special.
 * As in a shell, a leading dot must be spelled out.
 */
function nameMatcher(part: string): RegExp {
  const runs = [''];
  for (const [token] of part.matchAll(TOKEN)) {
    if (token.startsWith('*')) runs.push('');
    else runs[runs.length - 1] += sourceOf(token);
  }
  // A run between two stars takes its first match for good, so many stars cannot backtrack.
  const inner = runs.slice(1, -1).map((run, at) => `(?=(.*?${run}))\\${at + 1}`);
  const tail = runs.length > 1 ? `.*${runs.at(-1)}` : '';
  const visible = part.startsWith('.') ? '' : '(?!\\.)';
  try {
    return new RegExp(`^${visible}${runs[0]}${inner.join('')}${tail}$`, 'su');
  } catch {
    throw new ShoalError('invalidParameterValue', `"${part}" has a character range in reverse`);
  }
}

/** What every match begins with. */
export function literalPrefix(pattern: string): string {
  return pattern.split(WILDCARD, 1)[0];
}

/** The parts between slashes. A last `**` stands for every file below. */
export function globParts(pattern: string): GlobPart[] {
  const texts = pattern.split('/');
  if (texts.at(-1) === ANY_DEPTH) texts.push('*');
  return texts.map((text) => ({ text, matcher: nameMatcher(text) }));
}

/** A test of a whole path, for a store that has keys and no folders to walk. */
export function pathMatcher(pattern: string): (path: string) => boolean {
  const parts = globParts(pattern);
  return (path) => {
    // The parts that may come next. A set's iterator goes on to what is added behind it.
    let next = new Set([0]);
    for (const name of path.split('/')) {
      const after = new Set<number>();
      for (const at of next) {
        if (at === parts.length) continue;
        const { text, matcher } = parts[at];
        if (text === ANY_DEPTH) next.add(at + 1);
        if (name === text || matcher.test(name)) after.add(text === ANY_DEPTH ? at : at + 1);
      }
      next = after;
    }
    return next.has(parts.length);
  };
}

/** The glob that matches only this path. */
export function literalGlob(path: string): string {
  return path.replace(/[*?[]/g, '[$&]');
}
