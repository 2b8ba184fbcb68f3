import { BIGINT, BOOLEAN } from '../../shared/types/sql-type.ts';
import { columnRef, compare, literal, passThrough } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type {
  AggregateCall,
  Ids,
  Join,
  JoinKey,
  JoinKind,
  Plan,
  Projection,
  Shared,
} from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';

export function filter(input: Plan, conjuncts: readonly Expr[]): Plan {
  if (conjuncts.length === 0) return input;
  if (input.kind !== 'filter') return { kind: 'filter', input, conjuncts };
  return { ...input, conjuncts: [...input.conjuncts, ...conjuncts] };
}

export function join(type: JoinKind, left: Plan, right: Plan, conditions: readonly Expr[]): Join {
  return { kind: 'join', type, left, right, keys: [], conditions };
}

/** The input's columns, and `items` too. */
export function extend(input: Plan, items: readonly Projection[]): Plan {
  return { kind: 'project', input, items: [...outputOf(input).map(passThrough), ...items] };
}

export function newItem(name: string, expr: Expr, ids: Ids): Projection {
  return { column: ids.column(name, expr.type), expr };
}

export function newCount(args: readonly Expr[], ids: Ids): AggregateCall {
  return { column: ids.column('count', BIGINT), name: 'count', args, distinct: false };
}

export function definitionsOf(items: readonly Projection[]): Map<ColumnId, Expr> {
  return new Map(items.map(({ column, expr }) => [column.id, expr]));
}

/** Maps each column of `from` to the one at the same place in `to`. */
export function renaming(from: readonly Column[], to: readonly Column[]): Map<ColumnId, Expr> {
  return new Map(from.map(({ id }, index) => [id, columnRef(to[index])]));
}

/** Reads columns of a share's definition under new ids. */
export function readShare(id: number, columns: readonly Column[], ids: Ids): Shared {
  const copies = columns.map((column) => ({ ...column, id: ids.next(), from: column.id }));
  return { kind: 'shared', id, columns: copies };
}

/** Stands where `definition` stood, under the same ids. One leaf of a share may do so. */
export function standIn(id: number, definition: Plan): Shared {
  const columns = outputOf(definition).map((column) => ({ ...column, from: column.id }));
  return { kind: 'shared', id, columns };
}

/** Conditions that two lists of columns hold the same values, NULLs included. */
export function sameValues(left: readonly Column[], right: readonly Column[]): Expr[] {
  return left.map((column, at) => compare('notDistinct', columnRef(column), columnRef(right[at])));
}

export function keyCondition({ left, right, nullsMatch }: JoinKey): Expr {
  return compare(nullsMatch ? 'notDistinct' : '=', left, right);
}

export function caseWhen(when: Expr, result: Expr, otherwise = literal(null, result.type)): Expr {
  return { kind: 'case', branches: [{ when, result }], otherwise, type: result.type };
}

export const UNKNOWN = literal(null, BOOLEAN);
