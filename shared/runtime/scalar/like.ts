import { ShoalError } from '../../errors/shoal-error.ts';
import { LookAhead, MIN_TELLING_BYTES } from './look-ahead.ts';
import { holdsAt, Needle } from './needle.ts';
import type { TextBuffer } from './text-buffer.ts';
import { startsWith } from './text-search.ts';
import { countCharacters, skipForward } from './utf8.ts';

const ANY_TEXT = 0x25; // %
const ANY_CHARACTER = 0x5f; // _
const BACKSLASH = 0x5c;

/** Checks a pattern and rewrites it with a backslash as its escape, which the matchers expect. */
export function appendLikePattern(
  out: TextBuffer,
  pattern: Uint8Array,
  start: number,
  end: number,
  mark: Uint8Array,
  markStart: number,
  markEnd: number,
): void {
  if (countCharacters(mark, markStart, markEnd) > 1) {
    throw new ShoalError('invalidEscapeSequence', 'ESCAPE must be empty or one character');
  }
  for (let at = start; at < end; at++) {
    const escaped = markStart < markEnd && startsWith(pattern, at, end, mark, markStart, markEnd);
    if (escaped) at += markEnd - markStart;
    if (at === end) {
      const message = 'a LIKE pattern must not end with its escape character';
      throw new ShoalError('invalidEscapeSequence', message, {
        hint: 'Write it twice to match it.',
      });
    }
    if (escaped || pattern[at] === BACKSLASH) out.appendByte(BACKSLASH);
    out.appendByte(pattern[at]);
  }
}

/**
 * Matches any pattern, unprepared. Only the latest `%` is ever retried, since it can absorb whatever
 * an earlier one could, so the time is at most the product of the two lengths.
 */
export function matchesLike(
  text: Uint8Array,
  start: number,
  end: number,
  pattern: Uint8Array,
  patternStart: number,
  patternEnd: number,
): boolean {
  let at = start;
  let next = patternStart;
  let retryAt = start;
  let retryNext = -1;
  while (at < end) {
    const symbol = next < patternEnd ? pattern[next++] : -1;
    if (symbol === ANY_TEXT) {
      if (next === patternEnd) return true;
      retryAt = at;
      retryNext = next;
    } else if (symbol === ANY_CHARACTER) {
      at = skipForward(text, at, end, 1);
    } else if (text[at] === (symbol === BACKSLASH ? pattern[next++] : symbol)) {
      at++;
    } else {
      if (retryNext < 0) return false;
      retryAt = skipForward(text, retryAt, end, 1);
      at = retryAt;
      next = retryNext;
    }
  }
  while (next < patternEnd && pattern[next] === ANY_TEXT) next++;
  return next === patternEnd;
}

/** The text around each `%`, or undefined if the pattern has a `_`. */
function literalPieces(pattern: Uint8Array): Uint8Array[] | undefined {
  const pieces: number[][] = [[]];
  for (let at = 0; at < pattern.length; at++) {
    if (pattern[at] === ANY_CHARACTER) return undefined;
    if (pattern[at] === ANY_TEXT) pieces.push([]);
    else pieces[pieces.length - 1].push(pattern[pattern[at] === BACKSLASH ? ++at : at]);
  }
  return pieces.map((piece) => Uint8Array.from(piece));
}

/** A constant pattern. Most are a prefix, some text to find in order, and a suffix. */
export class LikePattern {
  /** Some text that every match holds, if the pattern has any worth searching a column for. */
  readonly telling: Uint8Array | undefined;
  private readonly pattern: Uint8Array;
  private readonly isSplit: boolean;
  private readonly prefix: Uint8Array;
  private readonly needles: readonly Needle[];
  private readonly suffix: Uint8Array;
  private readonly ahead: LookAhead | undefined;

  constructor(bytes: Uint8Array, start: number, end: number) {
    this.pattern = bytes.slice(start, end);
    const pieces = literalPieces(this.pattern) ?? [];
    this.isSplit = pieces.length > 1;
    this.prefix = pieces.shift() ?? new Uint8Array(0);
    this.suffix = pieces.pop() ?? new Uint8Array(0);
    this.needles = pieces.filter((piece) => piece.length > 0).map((piece) => new Needle(piece));
    const telling = pieces.find((piece) => piece.length >= MIN_TELLING_BYTES);
    this.telling = telling;
    this.ahead = telling && new LookAhead(telling, 0, telling.length);
  }

  /** For the rows of a column whose bytes stay as they are. */
  matchesStored(text: Uint8Array, start: number, end: number): boolean {
    return !this.ahead?.isAbsent(text, start, end) && this.matches(text, start, end);
  }

  matches(text: Uint8Array, start: number, end: number): boolean {
    const { pattern, prefix, needles, suffix } = this;
    if (!this.isSplit) return matchesLike(text, start, end, pattern, 0, pattern.length);
    let at = start + prefix.length;
    const limit = end - suffix.length;
    if (at > limit || !holdsAt(text, start, prefix) || !holdsAt(text, limit, suffix)) return false;
    for (let index = 0; index < needles.length && at >= 0; index++) {
      at = needles[index].endOfFirst(text, at, limit);
    }
    return at >= 0;
  }
}
