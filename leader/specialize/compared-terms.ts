import { scaleOf } from '../../shared/types/sql-type.ts';
import { isNarrow } from '../../shared/types/value-class.ts';
import { failsItself } from '../functions/properties.ts';
import { SATURATE } from '../functions/scalar/number-casts.ts';
import { isExactNumeric } from '../functions/type-rules.ts';
import type { Expr, ExprOf } from '../plan/expr.ts';
import type { Term } from './descriptor.ts';

/**
 * The operands of a comparison. A number that is only brought to a finer scale may round past 2^53,
 * but then lies beyond every narrow number. Compared with one, it needs no check, and cannot miss.
 */
export function comparedTerms(
  { left, right }: ExprOf<'compare'>,
  termOf: (expr: Expr) => Term,
): Term[] {
  const [a, b] = [left, right].map(termOf);
  if (isNarrow(b.class) && onlyScalesUp(left)) return [unchecked(a), b];
  if (isNarrow(a.class) && onlyScalesUp(right)) return [a, unchecked(b)];
  return [a, b];
}

function onlyScalesUp(expr: Expr): boolean {
  if (expr.kind === 'call') return expr.name === SATURATE.name;
  if (expr.kind !== 'cast' || failsItself(expr)) return false;
  const [from, to] = [expr.value.type, expr.type];
  return isExactNumeric(from) && isExactNumeric(to) && scaleOf(to) > scaleOf(from);
}

function unchecked(term: Term): Term {
  return term.op === 'call' ? { ...term, guessed: undefined } : term;
}
