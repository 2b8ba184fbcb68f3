import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Join, JoinKey } from '../plan/plan.ts';
import { columnsOf } from './scope.ts';

/** The condition as a key, if it equates something of the left's columns to something of others. */
export function asKey(condition: Expr, isLeft: (id: ColumnId) => boolean): JoinKey | undefined {
  if (condition.kind !== 'compare') return undefined;
  const { op, left, right } = condition;
  if (op !== '=' && op !== 'notDistinct') return undefined;
  const [first, second] = [columnsOf(left), columnsOf(right)];
  if (first.length === 0 || second.length === 0) return undefined;
  const nullsMatch = op === 'notDistinct';
  if (first.every(isLeft) && !second.some(isLeft)) return { left, right, nullsMatch };
  if (second.every(isLeft) && !first.some(isLeft)) return { left: right, right: left, nullsMatch };
  return undefined;
}

export type Side = 'left' | 'right';

export const SIDES: readonly Side[] = ['left', 'right'];

export function opposite(side: Side): Side {
  return side === 'left' ? 'right' : 'left';
}

/** The columns of the other side that the keys equate to column `id` of this `side`. */
export function partnersOf(join: Join, side: Side, id: ColumnId): ColumnId[] {
  return join.keys.flatMap((key) => {
    const [own, other] = [key[side], key[opposite(side)]];
    return own.kind === 'column' && own.id === id && other.kind === 'column' ? [other.id] : [];
  });
}
