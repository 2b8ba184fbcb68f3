// Looking inside nested values. Each `find` gives the offset of an item, or -1 if it is NULL or absent.

import { countItems, readBytes, skipItem } from '../../types/nested-reader.ts';
import { END, NULL } from '../../types/nested-tags.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import type { TextBuffer } from './text-buffer.ts';

/** `position` counts from 1, or back from -1. */
export function findItem(bytes: Uint8Array, start: number, position: number): number {
  const before = position < 0 ? countItems(bytes, start) + position : position - 1;
  if (before < 0) return -1;
  let at = start + 1;
  for (let left = before; left > 0 && bytes[at] !== END; left--) at = skipItem(bytes, at);
  return bytes[at] === END || bytes[at] === NULL ? -1 : at;
}

/** The value of the key that is all that `key` has written. */
export function findMapValue(bytes: Uint8Array, start: number, key: NestedWriter): number {
  for (let at = start + 1; bytes[at] !== END; at = skipItem(bytes, skipItem(bytes, at))) {
    // No item is a prefix of another.
    let same = 0;
    while (same < key.length && bytes[at + same] === key.bytes[same]) same++;
    if (same === key.length) return bytes[at + same] === NULL ? -1 : at + same;
  }
  return -1;
}

/** Fills an empty buffer with a byte string. */
export function copyItem(out: TextBuffer, bytes: Uint8Array, at: number): void {
  out.reserve(skipItem(bytes, at) - at);
  out.length = readBytes(bytes, at, out.bytes);
}
