import type { JoinKey, JoinKind } from '../../plan/plan.ts';
import { opposite, type Side } from '../equalities.ts';
import {
  type ColumnEstimate,
  type ColumnLookup,
  estimateExpr,
  sharedDomain,
} from './column-estimate.ts';

export type KeyEstimate = Readonly<Record<Side, ColumnEstimate>>;

/** What the size and the cost of a join are estimated from. */
export interface JoinEstimate {
  readonly type: JoinKind;
  readonly rows: Readonly<Record<Side, number>>;
  readonly keys: readonly KeyEstimate[];
  /** Of the conditions other than keys. */
  readonly selectivity: number;
}

/** A computed key beside stored ones mostly follows from them, as a group's minimum does. */
const VALUES_OF_DEPENDENT_KEY = 4;

/** Whoever asks for the rows without a match expects some. */
const LEAST_UNMATCHED = 1 / 4;

/** A column of a side that an outer join pads with NULLs. */
export function padded(column: ColumnEstimate): ColumnEstimate {
  return { ...column, nullFraction: Math.max(LEAST_UNMATCHED, column.nullFraction) };
}

export function estimateKey(key: JoinKey, lookup: ColumnLookup): KeyEstimate {
  return { left: estimateExpr(key.left, lookup), right: estimateExpr(key.right, lookup) };
}

export function joinRows(join: JoinEstimate): number {
  const { left, right } = join.rows;
  const pairs = left * right * keySelectivity(join.keys) * join.selectivity;
  switch (join.type) {
    case 'inner':
      return pairs;
    case 'left':
      return Math.max(pairs, left);
    case 'right':
      return Math.max(pairs, right);
    case 'full':
      return Math.max(pairs, left, right);
    case 'semi':
      return left * matchedFraction(join, 'left');
    case 'rightSemi':
      return right * matchedFraction(join, 'right');
    case 'anti':
      return left * Math.max(LEAST_UNMATCHED, 1 - matchedFraction(join, 'left'));
    case 'rightAnti':
      return right * Math.max(LEAST_UNMATCHED, 1 - matchedFraction(join, 'right'));
    case 'mark':
    case 'single':
      return left;
  }
}

/**
 * Keys are independent, except that several between the same two tables are one composite key,
 * which has no more values than the smaller table has rows.
 */
function keySelectivity(keys: readonly KeyEstimate[]): number {
  if (keys.length === 1) return 1 / sharedDomain(keys[0].left, keys[0].right);
  let values = 1;
  for (const key of keys) {
    if (!isStored(key) && keys.some(isStored)) {
      values *= VALUES_OF_DEPENDENT_KEY;
      continue;
    }
    const parts = keys.filter((other) => other === key || linkSameTables(key, other));
    if (parts[0] !== key) continue;
    const domains = parts.map(({ left, right }) => sharedDomain(left, right));
    const rows = Math.min(tableRows(key.left), tableRows(key.right));
    const combinations = domains.reduce((a, b) => a * b);
    values *= Math.max(...domains, Math.min(combinations, rows));
  }
  return 1 / values;
}

function isStored({ left, right }: KeyEstimate): boolean {
  return left.scan !== undefined && right.scan !== undefined;
}

function linkSameTables(a: KeyEstimate, b: KeyEstimate): boolean {
  return isStored(a) && a.left.scan === b.left.scan && a.right.scan === b.right.scan;
}

export function tableRows({ scan, domain }: ColumnEstimate): number {
  return scan?.source.rowCount ?? domain;
}

/** The fraction of one side's rows whose value of this key is among the other side's. */
export function foundFraction(join: JoinEstimate, key: KeyEstimate, side: Side): number {
  const other = opposite(side);
  const offered = Math.min(join.rows[other], key[other].distinct);
  return Math.min(1, offered / sharedDomain(key.left, key.right));
}

function matchedFraction(join: JoinEstimate, side: Side): number {
  const found = Math.min(1, ...join.keys.map((key) => foundFraction(join, key, side)));
  return found * Math.max(1 / 2, join.selectivity);
}
