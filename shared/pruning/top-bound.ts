import { compareDatums } from '../types/compare.ts';
import type { Datum } from '../types/datum.ts';
import type { SortKey } from '../vectors/vector.ts';
import { ALWAYS, NEVER, type Predicate } from './predicate.ts';
import type { Zone } from './zone.ts';

/** The first key of a Top-N, where that is a column of the scan. */
export interface TopKey extends SortKey {
  /** Whether later keys can let a row that ties with the last one kept take its place. */
  readonly breaksTies: boolean;
}

/** Negative if `a` sorts before `b`. */
export function compareKeys(a: Datum, b: Datum, { descending, nullsFirst }: SortKey): number {
  if (a !== null && b !== null) return descending ? compareDatums(b, a) : compareDatums(a, b);
  const order = Number(a === null) - Number(b === null);
  return nullsFirst ? -order : order;
}

/** That a row could displace the last of a full Top-N, whose key is `bound`. */
export function beats(bound: Datum, key: TopKey): Predicate {
  const { descending, nullsFirst, breaksTies } = key;
  const term = { column: key.column };
  if (bound === null) {
    if (nullsFirst) return breaksTies ? { kind: 'isNull', term } : NEVER;
    return breaksTies ? ALWAYS : { kind: 'isNotNull', term };
  }
  const op = `${descending ? '>' : '<'}${breaksTies ? '=' : ''}` as const;
  const before: Predicate = { kind: 'compare', term, op, value: bound };
  return nullsFirst ? { kind: 'or', args: [before, { kind: 'isNull', term }] } : before;
}

/** A guess at the key that sorts first in a zone. Undefined if nothing is known. */
function leadingKey(zone: Zone, { descending, nullsFirst }: SortKey): Datum | undefined {
  if (!zone.mayHaveValue || (nullsFirst && zone.mayHaveNull)) return null;
  return descending ? zone.max : zone.min;
}

/** Those first whose rows sort first, so that the bound is tight when the others' turn comes. */
export function mostPromisingFirst<T>(
  items: readonly T[],
  key: SortKey,
  zoneOf: (item: T) => Zone,
): T[] {
  const ranked = items.map((item) => ({ item, lead: leadingKey(zoneOf(item), key) }));
  ranked.sort(({ lead: a }, { lead: b }) =>
    a === undefined || b === undefined
      ? Number(a === undefined) - Number(b === undefined)
      : compareKeys(a, b, key),
  );
  return ranked.map(({ item }) => item);
}
