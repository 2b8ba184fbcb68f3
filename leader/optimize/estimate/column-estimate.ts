import { isBytes, type SqlType } from '../../../shared/types/sql-type.ts';
import { definitionOf } from '../../functions/registry.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Scan } from '../../plan/plan.ts';
import type { ColumnStatistics } from '../../plan/table-source.ts';
import { columnsOf } from '../scope.ts';
import { prefixCount } from './prefix-count.ts';

export interface ColumnEstimate {
  /** The distinct values in the rows at hand. */
  readonly distinct: number;
  /** The distinct values that they are drawn from. Only tests of the column itself shrink it. */
  readonly domain: number;
  /** If not, those two are only upper bounds, from the number of rows. */
  readonly counted: boolean;
  readonly min?: number;
  readonly max?: number;
  readonly textBounds?: readonly [least: string, greatest: string];
  /** Values that many of the table's rows hold. */
  readonly commonValues?: ColumnStatistics['commonValues'];
  readonly nullFraction: number;
  readonly bytes: number;
  /** Where the values were read, unless they are computed. */
  readonly scan?: Scan;
  /** The rows that were grouped by this column on their way here. */
  readonly groupedRows: number;
}

export type ColumnLookup = (id: ColumnId) => ColumnEstimate;

const TEXT_BYTES = 20;
const UNKNOWN_NULL_FRACTION = 0.05;
/** One in so many, or fewer. */
const SMALL_PART = 8;

function bytesOf({ kind }: SqlType): number {
  if (isBytes({ kind })) return TEXT_BYTES;
  if (kind === 'interval') return 24;
  if (kind === 'boolean') return 1;
  return kind === 'smallint' || kind === 'integer' || kind === 'date' ? 4 : 8;
}

export function unknownColumn(type: SqlType, rows: number): ColumnEstimate {
  const counted = type.kind === 'boolean';
  const distinct = Math.max(1, counted ? Math.min(rows, 2) : rows);
  const nullFraction = UNKNOWN_NULL_FRACTION;
  return {
    distinct,
    domain: distinct,
    counted,
    nullFraction,
    bytes: bytesOf(type),
    groupedRows: 0,
  };
}

/**
 * Files seldom count distinct values, but a range of whole numbers bounds them. The bound is taken
 * for a count if it equals the rows, as a serial key's does, or if values must repeat to fit in it.
 */
export function scannedColumn(scan: Scan, field: number): ColumnEstimate {
  const rows = Math.max(1, scan.source.rowCount);
  const { type, statistics } = scan.source.columns[field];
  const { min, max, distinctCount, nullCount, meanBytes, commonValues } = statistics;
  const span =
    typeof min === 'bigint' && typeof max === 'bigint' ? Number(max - min) + 1 : Infinity;
  const distinct = Math.max(1, Math.min(rows, span, distinctCount ?? Infinity));
  return {
    distinct,
    domain: distinct,
    counted: distinctCount !== undefined || span === rows || span <= rows / 2,
    min: asNumber(min),
    max: asNumber(max),
    textBounds: typeof min === 'string' && typeof max === 'string' ? [min, max] : undefined,
    commonValues,
    nullFraction: nullCount === undefined ? UNKNOWN_NULL_FRACTION : Math.min(1, nullCount / rows),
    bytes: meanBytes === undefined ? bytesOf(type) : meanBytes + 4,
    scan,
    groupedRows: 0,
  };
}

export function asNumber(value: unknown): number | undefined {
  const number = typeof value === 'bigint' || typeof value === 'number' ? Number(value) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

/** A function has no more distinct results than its arguments have combinations. */
export function estimateExpr(expr: Expr, lookup: ColumnLookup): ColumnEstimate {
  if (expr.kind === 'column') return lookup(expr.id);
  if (expr.kind === 'cast') {
    const column = estimateExpr(expr.value, lookup);
    return { ...column, min: undefined, max: undefined, commonValues: undefined };
  }
  const combinations = columnsOf(expr).reduce((count, id) => count * lookup(id).distinct, 1);
  const prefixes = prefixesOf(expr, lookup) ?? Infinity;
  const values = Math.min(combinations, prefixes, Number.MAX_SAFE_INTEGER);
  return unknownColumn(expr.type, values);
}

function prefixesOf(expr: Expr, lookup: ColumnLookup): number | undefined {
  if (expr.kind !== 'call' || expr.args[0]?.kind !== 'column') return undefined;
  const length = definitionOf(expr.name).prefixLength?.(expr.args) ?? 0;
  const { textBounds } = lookup(expr.args[0].id);
  return textBounds && length > 0 ? prefixCount(textBounds, length) : undefined;
}

/** The column once its `before` rows have become `after`, by a choice that ignores its values. */
export function thinned(column: ColumnEstimate, before: number, after: number): ColumnEstimate {
  if (after >= before) return column;
  const missed = (1 - after / before) ** Math.max(1, before / column.distinct);
  return { ...column, distinct: Math.max(1, Math.min(after, column.distinct * (1 - missed))) };
}

/** How many of the target's values lie in the part that the key uses, if that part is small. */
function partUsed(key: ColumnEstimate, target: ColumnEstimate): number | undefined {
  if (!key.scan || !target.scan || !key.counted) return undefined;
  const most = Math.min(target.domain, key.scan.source.rowCount) / SMALL_PART;
  if (key.domain > most) return undefined;
  // Weekly figures use few of the days that they span, and a filter on days picks among them all.
  const span = (key.max ?? Infinity) - (key.min ?? 0) + 1;
  return span <= most ? Math.max(span, key.domain) : key.domain;
}

/**
 * How many values two equated columns are drawn from. Where the larger figure is only a bound on
 * a stored column, that column is taken for a foreign key to the other. So is a column that
 * uses a small part of the other's values, as sales use a calendar: a filter that leaves few enough
 * of those is taken to have picked them from that part.
 */
export function sharedDomain(a: ColumnEstimate, b: ColumnEstimate): number {
  const [smaller, larger] = a.domain < b.domain ? [a, b] : [b, a];
  const part = partUsed(smaller, larger);
  if (part !== undefined && larger.distinct <= part) return part;
  return larger.counted || !larger.scan ? larger.domain : smaller.domain;
}
