import { BACKSLASH } from '../text/ascii.ts';

const CONTROLS = new Map(
  ['b\b', 'f\f', 'n\n', 'r\r', 't\t', 'v\v'].map((pair) => [
    pair.charCodeAt(0),
    pair.charCodeAt(1),
  ]),
);
const NUMERIC = /^(?:[0-7]{1,3}|x[\da-fA-F]{1,2})/;

/** In place. Gives the new end. `hasLetters` is for PostgreSQL's `\n`, `\101` and `\x41`. */
export function unescapeBackslashes(
  bytes: Uint8Array,
  start: number,
  end: number,
  hasLetters: boolean,
): number {
  let to = start;
  for (let at = start; at < end; at++) {
    const isEscape = bytes[at] === BACKSLASH && at + 1 < end;
    if (isEscape) at++;
    const byte = bytes[at];
    if (!isEscape || !hasLetters || CONTROLS.has(byte)) {
      bytes[to++] = (isEscape && hasLetters && CONTROLS.get(byte)) || byte;
      continue;
    }
    const [digits] = NUMERIC.exec(
      String.fromCharCode(...bytes.subarray(at, Math.min(at + 3, end))),
    ) ?? [''];
    bytes[to++] = digits === '' ? byte : Number(digits[0] === 'x' ? `0${digits}` : `0o${digits}`);
    at += Math.max(digits.length - 1, 0);
  }
  return to;
}
