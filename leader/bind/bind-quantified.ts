import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BOOLEAN, typeName } from '../../shared/types/sql-type.ts';
import { castTo, isUntyped } from '../functions/coerce.ts';
import { isBlankList, listOf, listType } from '../functions/scalar/constructors.ts';
import { columnRef, literal, not, or } from '../plan/build-expr.ts';
import { OPPOSITE } from '../plan/comparisons.ts';
import type { Comparison, Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { bindComparison, compareWithQuery } from './bind-comparison.ts';
import { bindIn } from './bind-in.ts';
import { comparison } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { ONE_ROW } from './relation.ts';
import type { Scope } from './scope.ts';
import { elementOf, unnested } from './unnest-plan.ts';

type Quantified = Pick<ast.ExpressionOf<'quantified'>, 'op' | 'quantifier'>;

/** `x < ALL (q)` is `NOT (x >= ANY (q))`, with NULLs too. */
function quantify({ op, quantifier }: Quantified, any: (op: Comparison) => Expr): Expr {
  return quantifier === 'all' ? not(any(OPPOSITE[op])) : any(op);
}

export function bindQuantified(
  binder: Binder,
  syntax: ast.ExpressionOf<'quantified'>,
  scope: Scope,
): Expr {
  return quantify(syntax, (op) => {
    const compared = compareWithQuery(binder, op, syntax.value, syntax.query, scope);
    return { kind: 'subquery', mode: 'any', ...compared, type: BOOLEAN };
  });
}

export function bindQuantifiedList(
  binder: Binder,
  syntax: ast.ExpressionOf<'quantifiedList'>,
  scope: Scope,
): Expr {
  const { value, list, offset } = syntax;
  return quantify(syntax, (op) => {
    if (list.kind !== 'list' || list.items.length === 0) {
      return anyElement(
        binder,
        op,
        binder.expression(value, scope),
        binder.expression(list, scope),
      );
    }
    if (op === '=') return bindIn(binder, { kind: 'in', value, items: list.items, offset }, scope);
    return or(list.items.map((item) => bindComparison(binder, op, value, item, scope)));
  });
}

function anyElement(binder: Binder, op: Comparison, value: Expr, given: Expr): Expr {
  const wanted = listType(value.type);
  const open = isBlankList(given) ? { ...given, type: wanted } : given;
  const list = isUntyped(open) ? castTo(open, wanted) : open;
  const { type } = list;
  if (type.kind !== 'list') {
    const message = `ANY and ALL need a list or a subquery, not ${typeName(type)}`;
    throw new ShoalError('wrongObjectType', message);
  }
  // A NULL list gives NULL, as a list of one NULL does.
  const unknown = listOf([literal(null, type.element)]);
  const known: Expr = { kind: 'coalesce', args: [list, unknown], type };
  const element = elementOf(binder, known, 'element');
  const plan = unnested(binder, ONE_ROW, [{ list: known, element }]);
  const result = comparison(op, value, columnRef(element));
  return { kind: 'subquery', mode: 'any', plan, result, type: BOOLEAN };
}
