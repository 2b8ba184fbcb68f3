import { ShoalError } from '../errors/shoal-error.ts';

const WILDCARD = /[*?[]/;
/** Stars, a class such as `[a-c]` or `[!a]`, or one character. */
const TOKEN = /\*+|\[[!^]?\]?[^\]]*\]|./gsu;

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
export function nameMatcher(part: string): RegExp {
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
