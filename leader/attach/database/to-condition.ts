import type { Condition } from '../../../shared/formats/database/scan-spec.ts';
import { OPAQUE } from '../../../shared/pruning/predicate.ts';
import type { ColumnId, Expr, ExprOf } from '../../plan/expr.ts';
import { toPredicate } from '../../sources/to-predicate.ts';

type Places = ReadonlyMap<ColumnId, number>;

/** Holds wherever the filter is true (or false, if `negated`). Without opaque parts, only there. */
export function toCondition(expr: Expr, places: Places, negated = false): Condition {
  switch (expr.kind) {
    case 'not':
      return toCondition(expr.value, places, !negated);
    case 'and':
    case 'or': {
      const args = expr.args.map((arg) => toCondition(arg, places, negated));
      return { kind: (expr.kind === 'and') === negated ? 'or' : 'and', args };
    }
    case 'call':
      return expr.name === 'like' ? fromLike(expr, places, negated) : OPAQUE;
    default:
      return toPredicate(expr, places, negated);
  }
}

function fromLike(
  { args: [text, pattern] }: ExprOf<'call'>,
  places: Places,
  negated: boolean,
): Condition {
  const column = text.kind === 'column' ? places.get(text.id) : undefined;
  if (column === undefined || pattern.kind !== 'literal' || typeof pattern.value !== 'string')
    return OPAQUE;
  return { kind: negated ? 'notLike' : 'like', term: { column }, pattern: pattern.value };
}
