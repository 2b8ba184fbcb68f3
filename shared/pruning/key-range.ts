// Skipping by the column that a table's rows are sorted by.

import type { RowRanges } from '../formats/parquet/row-ranges.ts';
import type { SqlType } from '../types/sql-type.ts';
import { readDatum } from '../vectors/datums.ts';
import type { Vector } from '../vectors/vector.ts';
import { ALWAYS, mayMatch, NEVER, type Predicate, undecided } from './predicate.ts';
import { RangeBuilder } from './range-sets.ts';
import { valueAt } from './sorted-values.ts';
import { UNKNOWN_ZONE, type Zone, zoneOfValue } from './zone.ts';

/** Searching for more values takes longer than testing every row between them. */
const MAX_SOUGHT_VALUES = 16;

/** The counter for rows that their zones rule out. `sortKey` is a column of the scan, if any. */
export function zoneCounter(
  predicate: Predicate,
  zoneOf: (column: number) => Zone,
  sortKey: number | undefined,
): 'RowsKeyRangeFiltered' | 'RowsStatsFiltered' {
  const keyZoneOf = (column: number) => (column === sortKey ? zoneOf(column) : UNKNOWN_ZONE);
  const isByKey = sortKey !== undefined && !mayMatch(predicate, keyZoneOf);
  return isByKey ? 'RowsKeyRangeFiltered' : 'RowsStatsFiltered';
}

/** What a predicate asks of a sorted column, as plain data. `ALWAYS` if no search would pay. */
export function keyRangeOf(predicate: Predicate, column: number): Predicate {
  if ('args' in predicate) {
    const parts = predicate.args.map((arg) => keyRangeOf(arg, column));
    const args = parts.filter((part) => part !== ALWAYS);
    const isVoid = predicate.kind === 'and' ? args.length === 0 : args.length < parts.length;
    return isVoid ? ALWAYS : { kind: predicate.kind, args };
  }
  if (predicate.kind === 'opaque' || predicate.term.column !== column) return ALWAYS;
  if (!('values' in predicate)) return predicate;
  const { values } = predicate;
  const { length } = values;
  if (length <= MAX_SOUGHT_VALUES) {
    return { ...predicate, values: Array.from({ length }, (_, at) => valueAt(values, at)) };
  }
  if (predicate.kind === 'notIn') return ALWAYS;
  const { term } = predicate;
  const from: Predicate = { kind: 'compare', term, op: '>=', value: valueAt(values, 0) };
  const to: Predicate = { kind: 'compare', term, op: '<=', value: valueAt(values, length - 1) };
  return { kind: 'and', args: [from, to] };
}

/** The rows of an ascending vector, NULLs last, that lie in a key range. */
export function searchKeyRange(
  range: Predicate,
  vector: Vector,
  rows: number,
  type: SqlType,
): RowRanges {
  const found = new RangeBuilder();
  function zoneOf(start: number, end: number): Zone {
    const [min, max] = [readDatum(vector, start, type), readDatum(vector, end - 1, type)];
    if (min === null) return zoneOfValue(null);
    return { ...zoneOfValue(min), max: max ?? undefined, mayHaveNull: max === null };
  }
  function search(open: Predicate, start: number, end: number): void {
    const zone = zoneOf(start, end);
    const left = undecided(open, () => zone);
    if (left === NEVER) return;
    if (left === ALWAYS || end - start === 1) {
      found.add(start, end);
      return;
    }
    const middle = (start + end) >>> 1;
    search(left, start, middle);
    search(left, middle, end);
  }
  if (rows > 0) search(range, 0, rows);
  return found.finish();
}
