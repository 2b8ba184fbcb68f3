import { defined } from '../errors/assert.ts';
import { compareDatums } from '../types/compare.ts';
import type { Members, SortedValues, Value } from './zone.ts';

export function valueAt(values: SortedValues, index: number): Value {
  return defined(values.at(index), 'value in a list');
}

/** How many of the values are below `bound`, or equal to it too. */
export function countBefore(values: SortedValues, bound: Value, orEqual = false): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const order = compareDatums(valueAt(values, middle), bound);
    if (order < 0 || (orEqual && order === 0)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function includes(values: SortedValues, value: Value): boolean {
  const least = values.at(countBefore(values, value));
  return least !== undefined && compareDatums(least, value) === 0;
}

/** Values that are made only when they are looked at, since a search looks at few. */
export function lazyValues(length: number, make: (index: number) => Value): SortedValues {
  return {
    length,
    at: (index) => (index < length ? make(index) : undefined),
    slice: (start, end) => lazyValues(end - start, (index) => make(start + index)),
  };
}

/** The entries of a dictionary, in any order. */
export function listedMembers(entries: readonly Value[]): Members {
  // Whole numbers are equal only if they are the same, so the shorter list can be the one to go through.
  const set = typeof entries[0] === 'bigint' ? new Set(entries) : undefined;
  return {
    mayHaveAnyOf(values) {
      if (!set || values.length > set.size) return entries.some((entry) => includes(values, entry));
      for (let at = 0; at < values.length; at++) if (set.has(valueAt(values, at))) return true;
      return false;
    },
  };
}
