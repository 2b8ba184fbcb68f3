// PostgreSQL's functions of an array's subscripts. Only an `int2vector` has them start at 0.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { INTEGER, typeName } from '../../shared/types/sql-type.ts';
import { onlyIf } from '../functions/build-call.ts';
import { castTo } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { and, literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import { VECTOR } from '../postgres/alias-types.ts';
import { comparison } from './bind-predicate.ts';

const integer = (value: number) => literal(BigInt(value), INTEGER);

function lengthOf(list: Expr): Expr {
  if (list.type.kind === 'list') return castTo(bindCall('cardinality', [list]), INTEGER);
  throw new ShoalError('datatypeMismatch', `expected a list, not ${typeName(list.type)}`);
}

/** An empty list has no bounds, and no list has a second dimension. */
function ifBounded(list: Expr, dimension: Expr, bound: Expr): Expr {
  const tests = [
    comparison('=', dimension, integer(1)),
    comparison('>', lengthOf(list), integer(0)),
  ];
  return onlyIf(and(tests), bound);
}

export function lowerBound(list: Expr, dimension: Expr): Expr {
  return ifBounded(list, dimension, integer(list.type === VECTOR ? 0 : 1));
}

export function upperBound(list: Expr, dimension: Expr): Expr {
  const last = list.type === VECTOR ? bindCall('-', [lengthOf(list), integer(1)]) : lengthOf(list);
  return ifBounded(list, dimension, last);
}

export function subscripts(list: Expr, dimension: Expr): Expr {
  const bounds = [lowerBound(list, dimension), upperBound(list, dimension)];
  return bindCall('generate_series', [...bounds, integer(1)]);
}

/** The places of the elements, from 1 whatever the subscripts. */
export function positions(list: Expr): Expr {
  return bindCall('generate_series', [integer(1), lengthOf(list), integer(1)]);
}

export function vectorElement(vector: Expr, subscript: Expr): Expr {
  const position = bindCall('+', [subscript, integer(1)]);
  return bindCall('[]', [vector, onlyIf(comparison('>', position, integer(0)), position)]);
}
