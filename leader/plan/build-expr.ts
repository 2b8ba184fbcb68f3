import type { Datum } from '../../shared/types/datum.ts';
import { BOOLEAN, type SqlType } from '../../shared/types/sql-type.ts';
import type { Column, Comparison, Expr } from './expr.ts';
import type { Projection } from './plan.ts';

export function literal(value: Datum, type: SqlType): Expr {
  return { kind: 'literal', value, type };
}

export const TRUE = literal(1n, BOOLEAN);
export const FALSE = literal(0n, BOOLEAN);

export function columnRef({ id, type }: Column): Expr {
  return { kind: 'column', id, type };
}

export function passThrough(column: Column): Projection {
  return { column, expr: columnRef(column) };
}

export function isPassThrough({ column, expr }: Projection): boolean {
  return expr.kind === 'column' && expr.id === column.id;
}

/** The operands must be alike already. */
export function compare(op: Comparison, left: Expr, right: Expr): Expr {
  return { kind: 'compare', op, left, right, type: BOOLEAN };
}

export function and(args: readonly Expr[]): Expr {
  return args.length > 1 ? { kind: 'and', args, type: BOOLEAN } : (args[0] ?? TRUE);
}

export function or(args: readonly Expr[]): Expr {
  return args.length > 1 ? { kind: 'or', args, type: BOOLEAN } : (args[0] ?? FALSE);
}

export function not(value: Expr): Expr {
  return { kind: 'not', value, type: BOOLEAN };
}

export function isNull(value: Expr): Expr {
  return { kind: 'isNull', value, type: BOOLEAN };
}

export function conjunctsOf(expr: Expr): Expr[] {
  return expr.kind === 'and' ? expr.args.flatMap(conjunctsOf) : [expr];
}

export function coalesce(first: Expr, second: Expr): Expr {
  return { kind: 'coalesce', args: [first, second], type: first.type };
}
