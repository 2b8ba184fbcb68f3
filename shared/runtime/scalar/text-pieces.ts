// Cutting text at a delimiter.

import { ShoalError } from '../../errors/shoal-error.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import type { TextBuffer } from './text-buffer.ts';
import { findText, startsWith } from './text-search.ts';
import { skipForward } from './utf8.ts';

/** Where the piece that begins at `start` ends. An empty delimiter occurs nowhere. */
function endOfPiece(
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

/** `position` counts from 1, or back from -1. */
export function appendPiece(
  out: TextBuffer,
  text: Uint8Array,
  start: number,
  end: number,
  mark: Uint8Array,
  markStart: number,
  markEnd: number,
  position: number,
): void {
  if (position === 0)
    throw new ShoalError('invalidParameterValue', 'field position must not be zero');
  let at = start;
  for (let count = 1; ; count++) {
    const stop = endOfPiece(text, at, end, mark, markStart, markEnd);
    if (count === position) out.append(text, at, stop);
    else if (stop < end) {
      at = stop + markEnd - markStart;
      continue;
    } else if (position < 0 && count >= -position) {
      appendPiece(out, text, start, end, mark, markStart, markEnd, count + 1 + position);
    }
    return;
  }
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
