const ONES = 0x01010101;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function encodeText(text: string): Uint8Array {
  return encoder.encode(text);
}

export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  return decoder.decode(bytes.subarray(start, end));
}

function continuesCharacter(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

export function isAscii(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] > 0x7f) return false;
  return true;
}

export function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let count = end - start;
  for (let at = start; at < end; at++) if (continuesCharacter(bytes[at])) count--;
  return count;
}

/** The same count, and quicker. */
export function countCharactersByWords(words: DataView, start: number, end: number): number {
  let count = end - start;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const first = words.getInt32(at, true);
    const second = words.getInt32(at + 4, true);
    // A 1 in the place of each byte that continues a character. The product adds them up.
    const marks =
      (((first & ~(first << 1)) >>> 7) & ONES) + (((second & ~(second << 1)) >>> 7) & ONES);
    count -= Math.imul(marks, ONES) >>> 24;
  }
  for (; at < end; at++) count -= +continuesCharacter(words.getUint8(at));
  return count;
}

/** The offset `count` characters after `start`, or `end` if there are fewer. */
export function skipForward(bytes: Uint8Array, start: number, end: number, count: number): number {
  let at = start;
  for (let left = count; left > 0 && at < end; left--) {
    do at++;
    while (at < end && continuesCharacter(bytes[at]));
  }
  return at;
}

/** The offset `count` characters before `end`, or `start` if there are fewer. */
export function skipBackward(bytes: Uint8Array, start: number, end: number, count: number): number {
  let at = end;
  for (let left = count; left > 0 && at > start; left--) {
    do at--;
    while (at > start && continuesCharacter(bytes[at]));
  }
  return at;
}
