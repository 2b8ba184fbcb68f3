import { isInteger, type SqlType } from '../../shared/types/sql-type.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';

/** Iceberg's bucket transform of a type. */
export interface Distkey {
  readonly type: SqlType;
  readonly bucketCount: number;
}

/**
 * Rows lie on the node that owns the bucket of their keys. Which node owns which bucket is fixed
 * for the query, and alike values hash alike, so the keys and the function say it all.
 */
export interface Partitioning {
  /** Each lists the columns known to equal it. None if rows may be anywhere. */
  readonly keys: readonly (readonly ColumnId[])[];
  /** The function of a stored table. Without it, the exchange's own hash. */
  readonly distkey?: Distkey;
}

export const ANYWHERE: Partitioning = { keys: [] };

/** Iceberg hashes all integers as 64 bits, and a decimal by its unscaled digits. */
export function bucketFamily(type: SqlType): string {
  if (type.kind === 'decimal') return `decimal of scale ${type.scale}`;
  return isInteger(type) ? 'integer' : type.kind;
}

function bucketsAlike(a: SqlType, b: SqlType): boolean {
  return bucketFamily(a) === bucketFamily(b);
}

type Bucketed = Pick<Partitioning, 'distkey'>;

export function sameFunction({ distkey: a }: Bucketed, { distkey: b }: Bucketed): boolean {
  return a && b ? a.bucketCount === b.bucketCount && bucketsAlike(a.type, b.type) : a === b;
}

/** Which of a join's keys, by index, a side lies by already, such that the other could follow. */
export function keysLainBy(
  { keys, distkey }: Partitioning,
  own: readonly Expr[],
  others: readonly Expr[],
): number[] | undefined {
  const on = keys.map((equal) =>
    own.findIndex(
      (key, at) =>
        key.kind === 'column' &&
        equal.includes(key.id) &&
        (!distkey || bucketsAlike(distkey.type, others[at].type)),
    ),
  );
  return on.length > 0 && !on.includes(-1) ? on : undefined;
}
