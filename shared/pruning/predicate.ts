import { compareDatums } from '../types/compare.ts';
import { countBefore, includes } from './sorted-values.ts';
import type { SortedValues, Value, Zone } from './zone.ts';

/** A column of the scan, times `factor` if it was cast to a finer unit: days to microseconds. */
export interface Term {
  readonly column: number;
  readonly factor?: bigint;
}

export type Ordering = '<' | '<=' | '>' | '>=';

/** A test of one column. */
export type Test =
  | { readonly kind: 'isNull' | 'isNotNull'; readonly term: Term }
  | { readonly kind: 'compare'; readonly term: Term; readonly op: Ordering; readonly value: Value }
  | { readonly kind: 'in' | 'notIn'; readonly term: Term; readonly values: SortedValues };

/** A filter as data. It has no NOT, so "may be true" is all that each part has to answer. */
export type Predicate =
  | { readonly kind: 'and' | 'or'; readonly args: readonly Predicate[] }
  | Test
  /** A test that statistics cannot judge. */
  | { readonly kind: 'opaque' };

export const ALWAYS: Predicate = { kind: 'and', args: [] };
export const NEVER: Predicate = { kind: 'or', args: [] };
export const OPAQUE: Predicate = { kind: 'opaque' };

/** For a join's keys. The opaque part stands for their filter, which drops rows within the range too. */
export function within(column: number, min: Value, max: Value): Predicate {
  const term = { column };
  const from: Predicate = { kind: 'compare', term, op: '>=', value: min };
  return { kind: 'and', args: [from, { kind: 'compare', term, op: '<=', value: max }, OPAQUE] };
}

type ValueTest = Extract<Test, { kind: 'compare' | 'in' | 'notIn' }>;
type ZoneOf = (column: number) => Zone;

/** False only if no row that the zones describe can satisfy the predicate. */
export function mayMatch(predicate: Predicate, zoneOf: ZoneOf): boolean {
  switch (predicate.kind) {
    case 'opaque':
      return true;
    case 'and':
      return predicate.args.every((arg) => mayMatch(arg, zoneOf));
    case 'or':
      return predicate.args.some((arg) => mayMatch(arg, zoneOf));
    default:
      return mayPass(predicate, zoneOf(predicate.term.column));
  }
}

/**
 * What is left of a predicate once the zones have decided all that they can: `NEVER`, `ALWAYS`, or
 * the open tests, with their lists cut down to the zones' bounds.
 */
export function undecided(predicate: Predicate, zoneOf: ZoneOf): Predicate {
  if (predicate.kind === 'opaque') return predicate;
  if ('args' in predicate) {
    const [neutral, decisive] = predicate.kind === 'and' ? [ALWAYS, NEVER] : [NEVER, ALWAYS];
    const args = predicate.args.map((arg) => undecided(arg, zoneOf)).filter((it) => it !== neutral);
    if (args.includes(decisive)) return decisive;
    return args.length > 1 ? { kind: predicate.kind, args } : (args.at(0) ?? neutral);
  }
  const zone = zoneOf(predicate.term.column);
  if (!mayPass(predicate, zone)) return NEVER;
  if (!mayFail(predicate, zone)) return ALWAYS;
  if (predicate.kind !== 'in' || zone.omitsNaN) return predicate;
  return { ...predicate, values: between(predicate.values, ...boundsOf(predicate.term, zone)) };
}

export function testsIn(predicate: Predicate): Test[] {
  if ('args' in predicate) return predicate.args.flatMap(testsIn);
  return predicate.kind === 'opaque' ? [] : [predicate];
}

export function mayPass(test: Test, zone: Zone): boolean {
  switch (test.kind) {
    case 'isNull':
      return zone.mayHaveNull;
    case 'isNotNull':
      return zone.mayHaveValue;
    default: {
      if (!zone.mayHaveValue) return false;
      const inBounds =
        mayHoldBetween(test, ...boundsOf(test.term, zone)) ||
        (zone.omitsNaN && mayHoldBetween(test, Number.NaN, Number.NaN));
      if (!inBounds || !zone.members || !isLookUp(test)) return inBounds;
      return zone.members.mayHaveAnyOf(test.values);
    }
  }
}

/** Whether the test asks for some values just as the column holds them. */
export function isLookUp(test: Test): test is Test & { kind: 'in' } {
  return test.kind === 'in' && (test.term.factor ?? 1n) === 1n;
}

const OPPOSITES = {
  isNull: 'isNotNull',
  isNotNull: 'isNull',
  in: 'notIn',
  notIn: 'in',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
} as const;

function mayFail(test: Test, zone: Zone): boolean {
  if ('op' in test) return zone.mayHaveNull || mayPass({ ...test, op: OPPOSITES[test.op] }, zone);
  if (!('values' in test)) return mayPass({ ...test, kind: OPPOSITES[test.kind] }, zone);
  return zone.mayHaveNull || mayPass({ ...test, kind: OPPOSITES[test.kind] }, zone);
}

type Bounds = [min: Value | undefined, max: Value | undefined];

function boundsOf({ factor }: Term, { min, max }: Zone): Bounds {
  const scaled = (bound: Value | undefined) =>
    factor !== undefined && typeof bound === 'bigint' ? bound * factor : bound;
  return [scaled(min), scaled(max)];
}

function between(values: SortedValues, ...[min, max]: Bounds): SortedValues {
  const start = min === undefined ? 0 : countBefore(values, min);
  return values.slice(start, max === undefined ? values.length : countBefore(values, max, true));
}

function mayHoldBetween(test: ValueTest, ...[min, max]: Bounds): boolean {
  if (test.kind === 'compare') {
    const bound = test.op === '<' || test.op === '<=' ? min : max;
    return bound === undefined || holds(test.op, compareDatums(bound, test.value));
  }
  const { values } = test;
  if (test.kind === 'notIn') {
    const isConstant = min !== undefined && max !== undefined && compareDatums(min, max) === 0;
    return !isConstant || !includes(values, min);
  }
  const least = values.at(min === undefined ? 0 : countBefore(values, min));
  return least !== undefined && (max === undefined || compareDatums(least, max) <= 0);
}

function holds(op: Ordering, order: number): boolean {
  if (order === 0) return op === '<=' || op === '>=';
  return order < 0 === (op === '<' || op === '<=');
}
