import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  BIGINT,
  BOOLEAN,
  isInteger,
  type SqlType,
  sameType,
  typeName,
} from '../../shared/types/sql-type.ts';
import { onlyIf } from '../functions/build-call.ts';
import { castTo, isBlankList, isUntyped } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { listOf, listType } from '../functions/scalar/constructors.ts';
import {
  coalesce,
  columnRef,
  compare,
  FALSE,
  isNull,
  literal,
  not,
  or,
  TRUE,
} from '../plan/build-expr.ts';
import { OPPOSITE } from '../plan/comparisons.ts';
import type { Comparison, Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { bindComparison, compareWithQuery } from './bind-comparison.ts';
import { bindIn } from './bind-in.ts';
import { untypedLiteral } from './bind-literal.ts';
import { comparison } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import { isConstant } from './constant.ts';
import { isCopyable } from './precomputed.ts';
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
  const isOpen = isUntyped(given) || isBlankList(given);
  const list = isOpen ? castTo(given, listType(value.type)) : given;
  const { type } = list;
  if (type.kind !== 'list') {
    const message = `ANY and ALL need a list or a subquery, not ${typeName(type)}`;
    throw new ShoalError('wrongObjectType', message);
  }
  if (op === '=' && isSearchable(value, list, type.element)) return search(value, list);
  // A NULL list gives NULL, as a list of one NULL does.
  const unknown = listOf([literal(null, type.element)]);
  const known = coalesce(list, unknown);
  const element = elementOf(binder, known, 'element');
  const plan = unnested(binder, ONE_ROW, [{ list: known, element }]);
  const result = comparison(op, value, columnRef(element));
  return { kind: 'subquery', mode: 'any', plan, result, type: BOOLEAN };
}

/** A constant list is better joined, which prunes scans. Inside a list, intervals compare otherwise. */
function isSearchable(value: Expr, list: Expr, element: SqlType): boolean {
  const fits =
    isUntyped(value) || sameType(value.type, element) || [value.type, element].every(isInteger);
  return (
    fits && element.kind !== 'interval' && !isConstant(list) && [value, list].every(isCopyable)
  );
}

/** `value = ANY (list)` without a join. A NULL element leaves the answer open if nothing matches. */
function search(value: Expr, list: Expr): Expr {
  const found = bindCall('list_contains', [list, value]);
  const isEmpty = compare('=', bindCall('len', [list]), literal(0n, BIGINT));
  const lacksNull = isNull(bindCall('list_position', [list, untypedLiteral(null)]));
  const branches = [
    { when: isEmpty, result: FALSE },
    { when: lacksNull, result: found },
  ];
  return { kind: 'case', branches, otherwise: onlyIf(found, TRUE), type: BOOLEAN };
}
