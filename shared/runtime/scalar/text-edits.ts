import type { TextBuffer } from './text-buffer.ts';
import { findText } from './text-search.ts';
import { decodeText, isAscii } from './utf8.ts';

const UPPER_A = 0x41;
const LOWER_A = 0x61;
const CASE_BIT = 0x20;
const LETTERS = 26;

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
