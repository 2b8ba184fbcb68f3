import { compareDatums } from '../types/compare.ts';
import type { Value, Zone } from './zone.ts';

/** A column of the scan, times `factor` if it was cast to a finer unit: days to microseconds. */
export interface Term {
  readonly column: number;
  readonly factor?: bigint;
}

export type Ordering = '<' | '<=' | '>' | '>=';

/** A filter as data. It has no NOT, so "may be true" is all that each part has to answer. */
export type Predicate =
  | { readonly kind: 'and' | 'or'; readonly args: readonly Predicate[] }
  | { readonly kind: 'isNull' | 'isNotNull'; readonly term: Term }
  | { readonly kind: 'compare'; readonly term: Term; readonly op: Ordering; readonly value: Value }
  /** The values are in ascending order. */
  | { readonly kind: 'in' | 'notIn'; readonly term: Term; readonly values: readonly Value[] }
  /** A test that statistics cannot judge. */
  | { readonly kind: 'opaque' };

export const NEVER: Predicate = { kind: 'or', args: [] };
export const OPAQUE: Predicate = { kind: 'opaque' };

type ValueTest = Extract<Predicate, { kind: 'compare' | 'in' | 'notIn' }>;

/** False only if no row that the zones describe can satisfy the predicate. */
export function mayMatch(predicate: Predicate, zoneOf: (column: number) => Zone): boolean {
  switch (predicate.kind) {
    case 'opaque':
      return true;
    case 'and':
      return predicate.args.every((arg) => mayMatch(arg, zoneOf));
    case 'or':
      return predicate.args.some((arg) => mayMatch(arg, zoneOf));
    case 'isNull':
      return zoneOf(predicate.term.column).mayHaveNull;
    case 'isNotNull':
      return zoneOf(predicate.term.column).mayHaveValue;
    case 'compare':
    case 'in':
    case 'notIn': {
      const { column, factor } = predicate.term;
      const { min, max, mayHaveValue, omitsNaN } = zoneOf(column);
      if (!mayHaveValue) return false;
      if (omitsNaN && mayHoldBetween(predicate, Number.NaN, Number.NaN)) return true;
      return mayHoldBetween(predicate, scaled(min, factor), scaled(max, factor));
    }
  }
}

function scaled(bound: Value | undefined, factor: bigint | undefined): Value | undefined {
  return factor !== undefined && typeof bound === 'bigint' ? bound * factor : bound;
}

function mayHoldBetween(test: ValueTest, min: Value | undefined, max: Value | undefined): boolean {
  if (test.kind === 'compare') {
    const bound = test.op === '<' || test.op === '<=' ? min : max;
    return bound === undefined || holds(test.op, compareDatums(bound, test.value));
  }
  const least = min === undefined ? test.values.at(0) : leastFrom(test.values, min);
  const meets = least !== undefined && (max === undefined || compareDatums(least, max) <= 0);
  if (test.kind === 'in') return meets;
  return !meets || min === undefined || max === undefined || compareDatums(min, max) !== 0;
}

function holds(op: Ordering, order: number): boolean {
  if (order === 0) return op === '<=' || op === '>=';
  return order < 0 === (op === '<' || op === '<=');
}

/** The first of the sorted values that is not below `bound`. */
function leastFrom(values: readonly Value[], bound: Value): Value | undefined {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareDatums(values[middle], bound) < 0) low = middle + 1;
    else high = middle;
  }
  return values.at(low);
}
