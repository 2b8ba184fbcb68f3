import { momentFactor } from '../../../shared/types/moments.ts';
import { containsRange, rangeOfType } from '../../../shared/types/range.ts';
import {
  isExact,
  isMoment,
  isNumeric,
  type SqlType,
  scaleOf,
} from '../../../shared/types/sql-type.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr, ExprOf } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { everyExpr } from '../rewrite.ts';

/**
 * A cast to a finer unit of time, or to an exact number with room for every value, multiplies by a
 * constant. Comparing the product with a literal is comparing the value with the quotient, rounded
 * to the side that keeps the same whole numbers. A scan can then prune by the bare column.
 */
export function unwrapCasts(plan: Plan): Plan {
  return everyExpr(plan, (expr) => {
    if (expr.kind === 'compare') return unwrapComparison(expr);
    return expr.kind === 'in' ? unwrapList(expr) : expr;
  });
}

function unwrapComparison(expr: ExprOf<'compare'>): Expr {
  const { op, left, right } = expr;
  if (left.kind !== 'cast' || right.kind !== 'literal') return expr;
  const factor = factorOf(left);
  if (factor === undefined || typeof right.value !== 'bigint') return expr;
  const remainder = ((right.value % factor) + factor) % factor;
  const floor = (right.value - remainder) / factor;
  const roundsUp = op === '<' || op === '>=';
  if (remainder > 0n && !roundsUp && op !== '<=' && op !== '>') return expr;
  const bound = remainder > 0n && roundsUp ? floor + 1n : floor;
  if (!fits(bound, left.value.type)) return expr;
  return unwrapComparison({ ...expr, left: left.value, right: literal(bound, left.value.type) });
}

function unwrapList(expr: ExprOf<'in'>): Expr {
  if (expr.value.kind !== 'cast') return expr;
  const factor = factorOf(expr.value);
  if (factor === undefined) return expr;
  const { value } = expr.value;
  const list = expr.list.flatMap((member) => {
    if (typeof member !== 'bigint') return [null];
    return member % factor === 0n && fits(member / factor, value.type) ? [member / factor] : [];
  });
  return list.length > 0 ? { ...expr, value, list } : expr;
}

function factorOf({ type: to, value: { type: from } }: ExprOf<'cast'>): bigint | undefined {
  if (isMoment(from)) return momentFactor(from.kind, to.kind);
  const range = rangeOfType(from);
  const digits = scaleOf(to) - scaleOf(from);
  if (!range || !isNumeric(from) || !isNumeric(to) || !isExact(to) || digits < 0) return undefined;
  const factor = 10n ** BigInt(digits);
  return fits(range.min * factor, to) && fits(range.max * factor, to) ? factor : undefined;
}

function fits(value: bigint, type: SqlType): boolean {
  const range = rangeOfType(type);
  return range !== undefined && containsRange(range, { min: value, max: value });
}
