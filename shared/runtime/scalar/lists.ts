// Functions of lists and maps. Those that take a writer write the items of their result.

import { ShoalError } from '../../errors/shoal-error.ts';
import { checkStopped, checkStoppedBetween } from '../../errors/stop-check.ts';
import { countItems, readBytes, skipItem } from '../../types/nested-reader.ts';
import { END, NULL } from '../../types/nested-tags.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import { SortedItems } from './item-order.ts';
import type { TextBuffer } from './text-buffer.ts';

function copyOne(out: NestedWriter, bytes: Uint8Array, at: number): number {
  const end = skipItem(bytes, at);
  checkStoppedBetween(at, end);
  out.writeEncoded(bytes, at, end);
  return end;
}

/** Both ends are included, and count from 1 or back from -1. */
export function sliceList(
  out: NestedWriter,
  bytes: Uint8Array,
  start: number,
  _end: number,
  from: number,
  to: number,
): void {
  const past = from < 0 || to < 0 ? countItems(bytes, start) + 1 : 0;
  const first = from < 0 ? past + from : from;
  const last = to < 0 ? past + to : to;
  for (let at = start + 1, position = 1; position <= last && bytes[at] !== END; position++) {
    at = position < first ? skipItem(bytes, at) : copyOne(out, bytes, at);
  }
}

export function sortList(
  out: NestedWriter,
  bytes: Uint8Array,
  start: number,
  _end: number,
  descending: number,
  nullsFirst: number,
): void {
  const items = new SortedItems(bytes, start);
  let values = items.count;
  while (values > 0 && items.isNull(values - 1)) values--;
  const nulls = items.count - values;
  for (let left = nullsFirst ? nulls : 0; left > 0; left--) out.writeNull();
  for (let rank = 0; rank < values; rank++) items.write(out, descending ? values - 1 - rank : rank);
  for (let left = nullsFirst ? 0 : nulls; left > 0; left--) out.writeNull();
}

export function reverseList(out: NestedWriter, bytes: Uint8Array, start: number): void {
  const starts: number[] = [];
  for (let at = start + 1; bytes[at] !== END; at = skipItem(bytes, at)) starts.push(at);
  for (const at of starts.reverse()) copyOne(out, bytes, at);
}

/** The first of each value, in the list's order. */
export function distinctItems(out: NestedWriter, bytes: Uint8Array, start: number): void {
  const items = new SortedItems(bytes, start);
  const firsts: number[] = [];
  for (let rank = 0; rank < items.count && !items.isNull(rank); rank++) {
    if (!items.repeats(rank)) firsts.push(items.startOf(rank));
  }
  for (const at of firsts.sort((a, b) => a - b)) copyOne(out, bytes, at);
}

export function flattenList(out: NestedWriter, bytes: Uint8Array, start: number): void {
  for (let at = start + 1; bytes[at] !== END; ) {
    const end = skipItem(bytes, at);
    checkStoppedBetween(at, end);
    if (bytes[at] !== NULL) out.writeEncoded(bytes, at + 1, end - 1);
    at = end;
  }
}

/** Where the item at `from` in `wanted` is first found in a list, from 1, or else 0. */
export function positionOfItem(
  bytes: Uint8Array,
  start: number,
  wanted: Uint8Array,
  from: number,
): number {
  const length = skipItem(wanted, from) - from;
  for (let at = start + 1, position = 1; bytes[at] !== END; at = skipItem(bytes, at), position++) {
    let same = 0;
    while (same < length && bytes[at + same] === wanted[from + same]) same++;
    if (same === length) return position;
  }
  return 0;
}

/** Leaves out the items that another list holds. */
export function removeItems(
  out: NestedWriter,
  bytes: Uint8Array,
  start: number,
  _end: number,
  unwanted: Uint8Array,
  unwantedStart: number,
): void {
  for (let at = start + 1; bytes[at] !== END; ) {
    checkStopped();
    const isUnwanted = positionOfItem(unwanted, unwantedStart, bytes, at) > 0;
    at = isUnwanted ? skipItem(bytes, at) : copyOne(out, bytes, at);
  }
}

/** Whether a list holds all, or any, of the items of another. NULL matches nothing. */
export function holdsItems(
  bytes: Uint8Array,
  start: number,
  wanted: Uint8Array,
  from: number,
  needsAll: boolean,
): boolean {
  for (let at = from + 1; wanted[at] !== END; at = skipItem(wanted, at)) {
    checkStopped();
    const isHeld = wanted[at] !== NULL && positionOfItem(bytes, start, wanted, at) > 0;
    if (isHeld !== needsAll) return isHeld;
  }
  return needsAll;
}

/** Joins a list of text. NULLs are left out, unless text is given to stand for them. */
export function joinList(
  out: TextBuffer,
  bytes: Uint8Array,
  start: number,
  separator: Uint8Array,
  separatorStart: number,
  separatorEnd: number,
  forNull?: Uint8Array,
): void {
  let isFirst = true;
  for (let at = start + 1, end = at; bytes[at] !== END; at = end) {
    end = skipItem(bytes, at);
    checkStoppedBetween(at, end);
    if (bytes[at] === NULL && !forNull) continue;
    if (!isFirst) out.append(separator, separatorStart, separatorEnd);
    isFirst = false;
    if (forNull && bytes[at] === NULL) out.append(forNull, 0, forNull.length);
    else {
      out.reserve(end - at);
      out.length = readBytes(bytes, at, out.bytes, out.length);
    }
  }
}

/** A map's keys (side 0) or values (side 1). */
export function mapSide(out: NestedWriter, bytes: Uint8Array, start: number, side: number): void {
  for (let at = start + 1, index = 0; bytes[at] !== END; index++) {
    at = index % 2 === side ? copyOne(out, bytes, at) : skipItem(bytes, at);
  }
}

export function zipMap(
  out: NestedWriter,
  keys: Uint8Array,
  keysStart: number,
  _keysEnd: number,
  values: Uint8Array,
  valuesStart: number,
): void {
  const refuse = (message: string) => new ShoalError('invalidParameterValue', message);
  const sorted = new SortedItems(keys, keysStart);
  if (sorted.count !== countItems(values, valuesStart)) {
    throw refuse('a map needs as many values as keys');
  }
  for (let rank = 0, key = keysStart + 1, value = valuesStart + 1; rank < sorted.count; rank++) {
    if (sorted.isNull(rank)) throw refuse('the key of a map cannot be NULL');
    if (sorted.repeats(rank)) throw refuse('the keys of a map must differ');
    key = copyOne(out, keys, key);
    value = copyOne(out, values, value);
  }
}
