// Cutting text at a delimiter.

import { ShoalError } from '../../errors/shoal-error.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import { findText, startsWith } from './text-search.ts';
import { skipForward } from './utf8.ts';

/** Where the piece that begins at `start` ends. An empty delimiter occurs nowhere. */
export function endOfPiece(
  text: Uint8Array,
  start: number,
  end: number,
  mark: Uint8Array,
  markStart: number,
  markEnd: number,
): number {
  const found = markStart === markEnd ? -1 : findText(text, start, end, mark, markStart, markEnd);
  return found < 0 ? end : found;
}

/** `position` counts from 1, or back from -1. A piece that is not there starts at `end`. */
export function startOfPiece(
  text: Uint8Array,
  start: number,
  end: number,
  mark: Uint8Array,
  markStart: number,
  markEnd: number,
  position: number,
): number {
  if (position === 0)
    throw new ShoalError('invalidParameterValue', 'field position must not be zero');
  let at = start;
  let count = 1;
  for (; count !== position; count++) {
    const stop = endOfPiece(text, at, end, mark, markStart, markEnd);
    if (stop === end) break;
    at = stop + markEnd - markStart;
  }
  if (count === position) return at;
  if (position > 0 || count < -position) return end;
  return startOfPiece(text, start, end, mark, markStart, markEnd, count + 1 + position);
}

/** Without a delimiter, each character is a piece. A piece that equals `nullText` is NULL. */
export function writePieces(
  out: NestedWriter,
  text: Uint8Array,
  start: number,
  end: number,
  mark: Uint8Array | null,
  nullText: Uint8Array | null,
): void {
  for (let at = start; ; ) {
    const stop = mark
      ? endOfPiece(text, at, end, mark, 0, mark.length)
      : skipForward(text, at, end, 1);
    const isNull =
      nullText?.length === stop - at && startsWith(text, at, stop, nullText, 0, stop - at);
    if (isNull) out.writeNull();
    else out.writeBytes(text, at, stop);
    if (stop === end) return;
    at = stop + (mark?.length ?? 0);
  }
}
