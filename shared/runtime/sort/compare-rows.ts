import type { NormalKey } from './normalize.ts';

/** As many as a double holds exactly. */
const LEAD_BYTES = 6;

/** Negative if row `i` of `left` sorts before row `j` of `right`, by the keys from `firstKey`. */
export function compareRows(
  left: readonly NormalKey[],
  i: number,
  right: readonly NormalKey[],
  j: number,
  firstKey = 0,
): number {
  for (let key = firstKey; key < left.length; key++) {
    const a = left[key];
    const b = right[key];
    const aValid = a.validity === null ? 1 : a.validity[i];
    const bValid = b.validity === null ? 1 : b.validity[j];
    if (aValid !== bValid) return (bValid - aValid) * a.nullOrder;
    if (aValid === 0) continue;
    const order =
      a.text === null || b.text === null
        ? compareWords(a.words, i * a.width, b.words, j * a.width, a.width)
        : compareText(a.text, a.words, i * 2, b.text, b.words, j * 2);
    if (order !== 0) return order * a.direction;
  }
  return 0;
}

/** A number that never contradicts the key's order, and nearly always settles it. */
export function leadOf(key: NormalKey, row: number): number {
  const { words, width, text, validity } = key;
  if (validity !== null && validity[row] === 0) return key.nullOrder * Infinity;
  let lead = 0;
  if (text === null) {
    lead = words[row * width] * 2 ** 32 + (width > 1 ? words[row * width + 1] : 0);
  } else {
    const start = words[row * 2];
    const end = words[row * 2 + 1];
    for (let at = start; at < start + LEAD_BYTES; at++)
      lead = lead * 256 + (at < end ? text[at] : 0);
  }
  return lead * key.direction;
}

function compareWords(a: Int32Array, i: number, b: Int32Array, j: number, width: number): number {
  for (let word = 0; word < width; word++) {
    if (a[i + word] !== b[j + word]) return a[i + word] < b[j + word] ? -1 : 1;
  }
  return 0;
}

function compareText(
  a: Uint8Array,
  aSpans: Int32Array,
  i: number,
  b: Uint8Array,
  bSpans: Int32Array,
  j: number,
): number {
  const aStart = aSpans[i];
  const bStart = bSpans[j];
  const aLength = aSpans[i + 1] - aStart;
  const bLength = bSpans[j + 1] - bStart;
  const shared = Math.min(aLength, bLength);
  for (let at = 0; at < shared; at++) {
    if (a[aStart + at] !== b[bStart + at]) return a[aStart + at] - b[bStart + at];
  }
  return aLength - bLength;
}
