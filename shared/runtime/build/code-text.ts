// Saved rows have lost their files' dictionaries. A join table makes a new one for a text column of
// few values, so that the filters and groups after the join work once for each value, not each match.

import type { Allocator } from '../../memory/allocator.ts';
import { hashWords, wordsOf } from '../../vectors/hash.ts';
import type { TextVector } from '../../vectors/vector.ts';
import { equalWords } from '../compiled/compare.ts';
import { type Pausing, STEP_ROWS } from '../steps.ts';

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

/** Gives the new number of entries, or 0 if there would be too many. A slot has a code plus one. */
function codeRows(
  { plain, coded, entries }: CodeStep,
  slots: Uint16Array,
  from: number,
  to: number,
) {
  const { offsets: starts, bytes: text } = plain;
  const { offsets, bytes, codes } = coded;
  const [words, entryWords] = [wordsOf(text), wordsOf(bytes)];
  let count = entries[0];
  for (let row = from; row < to; row++) {
    const start = starts[row];
    const end = starts[row + 1];
    let slot = hashWords(words, start, end) & (SLOTS - 1);
    let code = slots[slot] - 1;
    while (
      code >= 0 &&
      !equalWords(words, start, end, entryWords, offsets[code], offsets[code + 1])
    ) {
      slot = (slot + 1) & (SLOTS - 1);
      code = slots[slot] - 1;
    }
    if (code < 0) {
      const at = offsets[count];
      if (count === MAX_CODED_ENTRIES || end - start > MAX_ENTRY_BYTES - at) return 0;
      for (let byte = start; byte < end; byte++) bytes[at + byte - start] = text[byte];
      code = count++;
      offsets[count] = at + end - start;
      slots[slot] = count;
    }
    codes[row] = code;
  }
  return count;
}

export function* codeText(step: CodeStep): Pausing {
  const rows = step.coded.codes.length;
  const slots = new Uint16Array(SLOTS);
  for (let from = 0; from < rows; from += STEP_ROWS) {
    if (from > 0) yield;
    step.entries[0] = codeRows(step, slots, from, Math.min(from + STEP_ROWS, rows));
    if (step.entries[0] === 0) return;
  }
}
