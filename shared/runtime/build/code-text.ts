// Saved rows have lost their files' dictionaries. A join table makes a new one for a text column of
// few values, so that the filters and groups after the join work once for each value, not each match.

import type { Allocator } from '../../memory/allocator.ts';
import { compareTexts, hashTexts, MAX_SPANS } from '../../vectors/spans.ts';
import type { TextVector } from '../../vectors/vector.ts';
import type { Pausing } from '../steps.ts';

export const MAX_CODED_ENTRIES = 1023;
const MAX_ENTRY_BYTES = 28 << 10;
const SLOTS = 4096;
/** The rows of a smaller table serve as its entries. */
export const MIN_CODED_ROWS = 4096;

export interface CodeStep {
  readonly kind: 'code';
  readonly plain: TextVector;
  /** Its arrays have room for the most entries. */
  readonly coded: TextVector & { readonly codes: Uint16Array };
  /** One word: how many entries there are so far, or 0 once they have proved too many. */
  readonly entries: Int32Array;
}

export function codedBytes(rows: number): number {
  return 2 * rows + 4 * (MAX_CODED_ENTRIES + 1) + MAX_ENTRY_BYTES;
}

export function planCoding(plain: TextVector, memory: Allocator): CodeStep {
  const coded = {
    ...plain,
    bytes: memory.allocate(Uint8Array, MAX_ENTRY_BYTES),
    offsets: memory.allocate(Int32Array, MAX_CODED_ENTRIES + 1).fill(0, 0, 1),
    codes: memory.allocate(Uint16Array, plain.offsets.length - 1),
  };
  return { kind: 'code', plain, coded, entries: memory.allocate(Int32Array, 1).fill(0) };
}

/** The column in the form that it is to have, once its step is done. The other is freed. */
export function finishCoding({ plain, coded, entries }: CodeStep, memory: Allocator): TextVector {
  const [count] = entries;
  const { bytes, offsets, codes } = count > 0 ? plain : coded;
  for (const array of [bytes, offsets, codes]) if (array) memory.free(array);
  if (count === 0) return plain;
  const used = coded.offsets.subarray(0, count + 1);
  return { ...coded, offsets: used, bytes: coded.bytes.subarray(0, used[count]) };
}

const rowSpans = new Int32Array(2 * MAX_SPANS);
const entrySpans = new Int32Array(2 * MAX_SPANS);
const hashes = new Int32Array(MAX_SPANS);
const differ = new Uint8Array(MAX_SPANS);

/** Two texts of one hash are so rare among so few that such a column just stays plain. */
export function* codeText(step: CodeStep): Pausing {
  const { plain, coded, entries } = step;
  const ofRows = { bytes: plain.bytes, spans: rowSpans };
  const ofEntries = { bytes: coded.bytes, spans: entrySpans };
  const slots = new Int32Array(2 * SLOTS);
  for (let first = 0; first < coded.codes.length; first += MAX_SPANS) {
    const rows = Math.min(MAX_SPANS, coded.codes.length - first);
    listSpans(plain.offsets, first, rows);
    hashTexts(ofRows, rows, hashes);
    entries[0] = codeByHashes(step, slots, first, rows);
    if (entries[0] === 0) return;
    compareTexts(ofRows, ofEntries, rows, differ);
    if (differ.subarray(0, rows).includes(1)) {
      entries[0] = 0;
      return;
    }
    yield;
  }
}

function listSpans(offsets: Int32Array, first: number, rows: number): void {
  for (let k = 0; k < rows; k++) {
    rowSpans[2 * k] = offsets[first + k];
    rowSpans[2 * k + 1] = offsets[first + k + 1];
  }
}

/** Gives the new number of entries, or 0 if it gives up. A slot has a code plus one, and its hash. */
function codeByHashes(
  { plain, coded: { offsets, bytes, codes }, entries }: CodeStep,
  slots: Int32Array,
  first: number,
  rows: number,
): number {
  let count = entries[0];
  for (let k = 0; k < rows; k++) {
    const hash = hashes[k];
    const start = rowSpans[2 * k];
    const length = rowSpans[2 * k + 1] - start;
    let slot = hash & (SLOTS - 1);
    while (slots[2 * slot] !== 0 && slots[2 * slot + 1] !== hash) slot = (slot + 1) & (SLOTS - 1);
    if (slots[2 * slot] === 0) {
      const at = offsets[count];
      if (count === MAX_CODED_ENTRIES || length > MAX_ENTRY_BYTES - at) return 0;
      bytes.set(plain.bytes.subarray(start, start + length), at);
      offsets[++count] = at + length;
      slots[2 * slot] = count;
      slots[2 * slot + 1] = hash;
    }
    const code = slots[2 * slot] - 1;
    if (offsets[code + 1] - offsets[code] !== length) return 0;
    codes[first + k] = code;
    entrySpans[2 * k] = offsets[code];
    entrySpans[2 * k + 1] = offsets[code + 1];
  }
  return count;
}
