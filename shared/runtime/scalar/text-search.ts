import { countCharacters, skipBackward, skipForward } from './utf8.ts';

// No UTF-8 character occurs inside another, so a match of bytes is a match of characters.

export function startsWith(
  text: Uint8Array,
  start: number,
  end: number,
  part: Uint8Array,
  partStart: number,
  partEnd: number,
): boolean {
  const length = partEnd - partStart;
  if (length > end - start) return false;
  for (let at = 0; at < length; at++) if (text[start + at] !== part[partStart + at]) return false;
  return true;
}

/** The offset of the first occurrence, or -1. */
export function findText(
  text: Uint8Array,
  start: number,
  end: number,
  part: Uint8Array,
  partStart: number,
  partEnd: number,
): number {
  if (partStart === partEnd) return start;
  const first = part[partStart];
  const last = end - (partEnd - partStart);
  for (let at = start; at <= last; at++) {
    if (text[at] === first && startsWith(text, at + 1, end, part, partStart + 1, partEnd))
      return at;
  }
  return -1;
}

/** The number of the character where the first occurrence starts, from 1; or 0. */
export function positionOf(
  text: Uint8Array,
  start: number,
  end: number,
  part: Uint8Array,
  partStart: number,
  partEnd: number,
): number {
  const at = findText(text, start, end, part, partStart, partEnd);
  return at < 0 ? 0 : countCharacters(text, start, at) + 1;
}

/** The offset after `count` characters or, if it is negative, before the last `-count`. */
export function offsetFromLeft(
  text: Uint8Array,
  start: number,
  end: number,
  count: number,
): number {
  return count < 0 ? skipBackward(text, start, end, -count) : skipForward(text, start, end, count);
}

/** The offset before the last `count` characters or, if it is negative, after `-count`. */
export function offsetFromRight(
  text: Uint8Array,
  start: number,
  end: number,
  count: number,
): number {
  return count < 0 ? skipForward(text, start, end, -count) : skipBackward(text, start, end, count);
}

/** The offset of the first character that is not in `set`. */
export function trimmedStart(
  text: Uint8Array,
  start: number,
  end: number,
  set: Uint8Array,
  setStart: number,
  setEnd: number,
): number {
  let at = start;
  while (at < end) {
    const next = skipForward(text, at, end, 1);
    if (findText(set, setStart, setEnd, text, at, next) < 0) break;
    at = next;
  }
  return at;
}

/** The offset after the last character that is not in `set`. */
export function trimmedEnd(
  text: Uint8Array,
  start: number,
  end: number,
  set: Uint8Array,
  setStart: number,
  setEnd: number,
): number {
  let at = end;
  while (at > start) {
    const previous = skipBackward(text, start, at, 1);
    if (findText(set, setStart, setEnd, text, previous, at) < 0) break;
    at = previous;
  }
  return at;
}

export function endsWith(
  text: Uint8Array,
  start: number,
  end: number,
  part: Uint8Array,
  partStart: number,
  partEnd: number,
): boolean {
  const at = end - (partEnd - partStart);
  return at >= start && startsWith(text, at, end, part, partStart, partEnd);
}
