// From the list that an aggregate collected, which is not empty and has no NULL, to its result.

import { checkStoppedBetween } from '../../errors/stop-check.ts';
import { readFloat, skipItem } from '../../types/nested-reader.ts';
import { END, NULL } from '../../types/nested-tags.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import { SortedItems } from './item-order.ts';
import { continuousPlace, discretePlace, writeBetween } from './percentiles.ts';

/** Turns the one item written into a sort key. No tag is END or NULL, even when inverted. */
export function orientKey(key: NestedWriter, descending: number, nullsFirst: number): void {
  const { bytes, length } = key;
  if (bytes[0] === NULL) bytes[0] = nullsFirst ? END : NULL;
  else if (descending) for (let at = 0; at < length; at++) bytes[at] ^= 0xff;
}

export function lastFields(out: NestedWriter, bytes: Uint8Array, start: number): void {
  for (let at = start + 1; bytes[at] !== END; at++) {
    const row = at;
    let field = ++at;
    for (; bytes[at] !== END; at = skipItem(bytes, at)) field = at;
    checkStoppedBetween(row, at + 1);
    out.writeEncoded(bytes, field, at);
  }
}

export function commonestItem(
  out: NestedWriter,
  bytes: Uint8Array,
  start: number,
  _end: number,
  descending: number,
): void {
  const items = new SortedItems(bytes, start);
  let [best, most] = [0, 0];
  for (let rank = 0, run = 0; rank < items.count; rank++) {
    run = items.repeats(rank) ? run + 1 : 1;
    if (run > most || (descending && run === most)) [best, most] = [rank, run];
  }
  items.write(out, best);
}

/** Writes the value at a fraction of the order. `rankOf` turns a place in that order to a rank. */
type Percentile = (
  out: NestedWriter,
  items: SortedItems,
  fraction: number,
  rankOf: (place: number) => number,
) => void;

function forEachFraction(write: Percentile) {
  return (
    out: NestedWriter,
    bytes: Uint8Array,
    start: number,
    _end: number,
    fractions: Uint8Array,
    fractionsStart: number,
    _fractionsEnd: number,
    descending: number,
  ): void => {
    const items = new SortedItems(bytes, start);
    const rankOf = (place: number) => (descending ? items.count - 1 - place : place);
    for (let at = fractionsStart + 1; fractions[at] !== END; at = skipItem(fractions, at)) {
      if (fractions[at] === NULL) out.writeNull();
      else write(out, items, readFloat(fractions, at), rankOf);
    }
  };
}

export const pickPercentiles = forEachFraction((out, items, fraction, rankOf) =>
  items.write(out, rankOf(discretePlace(fraction, items.count))),
);

export const interpolatePercentiles = forEachFraction((out, items, fraction, rankOf) => {
  const place = continuousPlace(fraction, items.count);
  const [before, after] = [rankOf(Math.floor(place)), rankOf(Math.ceil(place))];
  if (before === after || items.repeats(Math.max(before, after))) items.write(out, before);
  else writeBetween(out, items.bytes, items.startOf(before), items.startOf(after), place % 1);
});
