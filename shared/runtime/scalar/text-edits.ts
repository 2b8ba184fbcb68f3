import { failNegativeLength } from './failures.ts';
import type { TextBuffer } from './text-buffer.ts';
import { findText, positionOf } from './text-search.ts';
import { countCharacters, decodeText, isAscii, skipBackward, skipForward } from './utf8.ts';

const UPPER_A = 0x41;
const LOWER_A = 0x61;
const CASE_BIT = 0x20;
const LETTERS = 26;
const ZERO = 0x30;
const WORD = /([\p{L}\p{Nd}])([\p{L}\p{Nd}]*)/gu;

// A character maps to one character, whatever stands around it: ß stays, and Σ is always σ.

export function appendLower(out: TextBuffer, text: Uint8Array, start: number, end: number): void {
  if (isAscii(text, start, end)) appendFlippingCase(out, text, start, end, UPPER_A);
  else out.appendString(Array.from(decodeText(text, start, end), lowerCharacter).join(''));
}

export function appendUpper(out: TextBuffer, text: Uint8Array, start: number, end: number): void {
  if (isAscii(text, start, end)) appendFlippingCase(out, text, start, end, LOWER_A);
  else out.appendString(Array.from(decodeText(text, start, end), upperCharacter).join(''));
}

function lowerCharacter(character: string): string {
  return character.toLowerCase().slice(0, character.length);
}

function upperCharacter(character: string): string {
  const upper = character.toUpperCase();
  return upper.length === character.length ? upper : character;
}

/** Changes the case of the alphabet that begins with the byte `a`. */
function appendFlippingCase(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  a: number,
): void {
  out.reserve(end - start);
  const { bytes } = out;
  let to = out.length;
  for (let at = start; at < end; at++) {
    const byte = text[at];
    const isLetter = ((a - 1 - byte) & (byte - a - LETTERS)) >> 31;
    bytes[to++] = byte ^ (isLetter & CASE_BIT);
  }
  out.length = to;
}

export function appendReplaced(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  old: Uint8Array,
  oldStart: number,
  oldEnd: number,
  fresh: Uint8Array,
  freshStart: number,
  freshEnd: number,
): void {
  let at = start;
  while (oldStart < oldEnd) {
    const found = findText(text, at, end, old, oldStart, oldEnd);
    if (found < 0) break;
    out.append(text, at, found);
    out.append(fresh, freshStart, freshEnd);
    at = found + oldEnd - oldStart;
  }
  out.append(text, at, end);
}

export function appendRepeated(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  count: number,
): void {
  if (start === end) return;
  out.reserve((end - start) * count);
  for (let done = 0; done < count; done++) out.append(text, start, end);
}

/** A word is a run of letters and digits. */
export function appendCapitalized(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
): void {
  if (!isAscii(text, start, end)) {
    const capitalize = (_: string, first: string, rest: string) =>
      upperCharacter(first) + Array.from(rest, lowerCharacter).join('');
    out.appendString(decodeText(text, start, end).replace(WORD, capitalize));
    return;
  }
  let inWord = false;
  for (let at = start; at < end; at++) {
    const byte = text[at];
    const lower = byte | CASE_BIT;
    const isLetter = lower >= LOWER_A && lower < LOWER_A + LETTERS;
    out.appendByte(isLetter ? lower ^ (inWord ? 0 : CASE_BIT) : byte);
    inWord = isLetter || (byte >= ZERO && byte <= ZERO + 9);
  }
}

export function appendReversed(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
): void {
  for (let at = end; at > start; ) {
    const previous = skipBackward(text, start, at, 1);
    out.append(text, previous, at);
    at = previous;
  }
}

export function appendPadded(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  length: number,
  fill: Uint8Array,
  fillStart: number,
  fillEnd: number,
  onLeft: boolean,
): void {
  const missing = length - countCharacters(text, start, end);
  if (missing <= 0 || fillStart === fillEnd) {
    out.append(text, start, skipForward(text, start, end, length));
    return;
  }
  const fillLength = countCharacters(fill, fillStart, fillEnd);
  if (!onLeft) out.append(text, start, end);
  appendRepeated(out, fill, fillStart, fillEnd, Math.floor(missing / fillLength));
  out.append(fill, fillStart, skipForward(fill, fillStart, fillEnd, missing % fillLength));
  if (onLeft) out.append(text, start, end);
}

export function appendTranslated(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  old: Uint8Array,
  oldStart: number,
  oldEnd: number,
  fresh: Uint8Array,
  freshStart: number,
  freshEnd: number,
): void {
  for (let at = start; at < end; ) {
    const next = skipForward(text, at, end, 1);
    const position = positionOf(old, oldStart, oldEnd, text, at, next);
    if (position === 0) out.append(text, at, next);
    else {
      const from = skipForward(fresh, freshStart, freshEnd, position - 1);
      out.append(fresh, from, skipForward(fresh, from, freshEnd, 1));
    }
    at = next;
  }
}

export function appendOverlaid(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  fresh: Uint8Array,
  freshStart: number,
  freshEnd: number,
  position: number,
  count = countCharacters(fresh, freshStart, freshEnd),
): void {
  if (position < 1) failNegativeLength();
  out.append(text, start, skipForward(text, start, end, position - 1));
  out.append(fresh, freshStart, freshEnd);
  out.append(text, skipForward(text, start, end, position - 1 + count), end);
}
