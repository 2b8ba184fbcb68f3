// A landmark is an object whose first key proves that it is no part of a string: in `{"a`, the
// quote cannot close one, because only white space or one of , : ] } may follow a string.

import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
} from '../text/ascii.ts';
import type { Passage } from '../text/passage.ts';

const AFTER_STRING = [COMMA, COLON, CLOSE_BRACKET, CLOSE_BRACE, QUOTE];

export function isLandmark({ bytes, length }: Passage, start: number): boolean {
  if (bytes[start] !== OPEN_BRACE) return false;
  let at = start + 1;
  while (at < length && bytes[at] <= SPACE) at++;
  return bytes[at] === QUOTE && bytes[at + 1] > SPACE && !AFTER_STRING.includes(bytes[at + 1]);
}

/** The first of the least deeply nested landmarks between two places: most likely a record. */
export function outermostLandmark(
  passage: Passage,
  start: number,
  end: number,
): number | undefined {
  const { bytes } = passage;
  let at = start;
  while (at < end && !isLandmark(passage, at)) at++;
  let best: number | undefined;
  for (let depth = 0, bestDepth = 1; at < end; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < end && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (depth < bestDepth && isLandmark(passage, at)) [best, bestDepth] = [at, depth];
      depth++;
    }
  }
  return best;
}
