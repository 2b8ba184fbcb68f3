import type { TextBuffer } from '../../runtime/scalar/text-buffer.ts';
import type { Batch } from '../../vectors/vector.ts';

/** A text format's records. */
export interface RowWriter {
  /** What comes before the first record. */
  begin(out: TextBuffer): void;
  /** A function that appends one of the batch's rows, with its line break. */
  rowsOf(batch: Batch): (out: TextBuffer, row: number) => void;
}

/** A set of bytes, as a table of 0 and 1. */
export function byteSet(bytes: Iterable<number>): Uint8Array {
  const set = new Uint8Array(256);
  for (const byte of bytes) set[byte] = 1;
  return set;
}

/** Whether any byte from `start` on is in the set. */
export function holdsAny({ bytes, length }: TextBuffer, start: number, set: Uint8Array): boolean {
  for (let at = start; at < length; at++) if (set[bytes[at]] !== 0) return true;
  return false;
}

/** Moves the bytes from `start` on to `spare`, so that they can be written again in another way. */
export function takeBack(out: TextBuffer, start: number, spare: TextBuffer): void {
  spare.length = 0;
  spare.append(out.bytes, start, out.length);
  out.length = start;
}
