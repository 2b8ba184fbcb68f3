import { decimalTypeOf } from '../../shared/types/parse-number.ts';
import { parseBytea } from '../../shared/types/postgres-text.ts';
import * as types from '../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../shared/types/widen.ts';
import { castTo, isUntyped, unify } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { listOf, rowOf, structOf } from '../functions/scalar/constructors.ts';
import { tryCast } from '../functions/scalar/try-cast.ts';
import { isExactNumeric } from '../functions/type-rules.ts';
import { and, compare, FALSE, isNull, literal, not, or, TRUE } from '../plan/build-expr.ts';
import type { Comparison, Expr } from '../plan/expr.ts';
import { oidAliasOf, VECTOR } from '../postgres/alias-types.ts';
import type * as ast from '../sql/ast.ts';
import { vectorElement } from './array-bounds.ts';
import { bindColumn, bindField } from './bind-column.ts';
import { bindComparison, itemsOf } from './bind-comparison.ts';
import { bindFunction } from './bind-function.ts';
import { bindIn } from './bind-in.ts';
import { numberLiteral, untypedLiteral } from './bind-literal.ts';
import { bindPredicate } from './bind-predicate.ts';
import { bindQuantified, bindQuantifiedList } from './bind-quantified.ts';
import { bindExists, bindScalarSubquery } from './bind-subquery.ts';
import type { Binder } from './binder.ts';
import { oidOf, retyped, shown } from './look-up.ts';
import type { Scope } from './scope.ts';

/** What a bare DECIMAL means for a value that has no scale of its own. */
const DEFAULT_DECIMAL = types.decimal(38, 9);

export function bindExpression(binder: Binder, syntax: ast.Expression, scope: Scope): Expr {
  const operand = (each: ast.Expression) => binder.expression(each, scope);
  const compared = (op: Comparison, left: ast.Expression, right: ast.Expression) =>
    bindComparison(binder, op, left, right, scope);
  switch (syntax.kind) {
    case 'null':
      return untypedLiteral(null);
    case 'string':
      return untypedLiteral(syntax.text);
    case 'number':
      return numberLiteral(syntax.text);
    case 'boolean':
      return syntax.value ? TRUE : FALSE;
    case 'parameter':
      return binder.parameters.literal(syntax.index);
    case 'column':
      return bindColumn(binder, syntax, scope);
    case 'field':
      return bindField(binder, syntax, scope);
    case 'list':
      return listOf(syntax.items.map(operand));
    case 'struct':
      return structOf(
        syntax.fields.map(({ name }) => name.text),
        syntax.fields.map(({ value }) => operand(value)),
      );
    case 'row':
      return rowOf(syntax.items.map(operand));
    case 'call':
      return bindFunction(binder, syntax, scope);
    case 'operator':
      return bindOperator(binder, syntax.name, syntax.args.map(operand));
    case 'cast':
      return bindAliasCast(binder, operand(asNow(syntax) ?? syntax.value), syntax);
    case 'compare':
      return compared(syntax.op, syntax.left, syntax.right);
    case 'and':
    case 'or': {
      const args = syntax.args.map((arg) => bindPredicate(binder, arg, scope, syntax.kind));
      return syntax.kind === 'and' ? and(args) : or(args);
    }
    case 'not':
      return not(bindPredicate(binder, syntax.value, scope, 'not'));
    case 'is':
      return bindIs(binder, syntax, scope);
    case 'between':
      return and([
        compared('>=', syntax.value, syntax.low),
        compared('<=', syntax.value, syntax.high),
      ]);
    case 'in':
      return bindIn(binder, syntax, scope);
    case 'case':
      return bindCase(binder, syntax, scope);
    case 'subquery':
      return bindScalarSubquery(binder, syntax.query, scope);
    case 'exists':
      return bindExists(binder, syntax.query, scope);
    case 'quantified':
      return bindQuantified(binder, syntax, scope);
    case 'quantifiedList':
      return bindQuantifiedList(binder, syntax, scope);
  }
}

function bindOperator(binder: Binder, name: string, args: readonly Expr[]): Expr {
  if (name === '[]' && args[0].type === VECTOR) return vectorElement(args[0], args[1]);
  if (name === '||')
    return bindCall(
      name,
      args.map((arg) => shown(binder, arg)),
    );
  const isUnaryPlus = name === '+' && args.length === 1 && types.isNumeric(args[0].type);
  return isUnaryPlus ? args[0] : bindCall(name, args);
}

/** Redshift's catalog spells SYSDATE and CURRENT_DATE as casts of `'now'::text`. */
function asNow({ value, target, offset }: ast.ExpressionOf<'cast'>): ast.Call | undefined {
  const text = value.kind === 'cast' ? value.value : value;
  const isNow = text.kind === 'string' && text.text.toLowerCase() === 'now';
  if (!isNow || !target.type || !types.isMoment(target.type)) return undefined;
  return { kind: 'call', name: 'now', args: [], offset };
}

/** To or from `regclass` and its like, a cast goes by the object's name. */
function bindAliasCast(binder: Binder, value: Expr, syntax: ast.ExpressionOf<'cast'>): Expr {
  const { type } = syntax.target;
  const alias = oidAliasOf(type);
  if (alias) {
    return retyped(oidOf(binder, value, alias.noun, syntax.lenient ? 'null' : 'error'), alias.type);
  }
  const cast = bindCast(type?.kind === 'varchar' ? shown(binder, value) : value, syntax);
  return type && oidAliasOf(cast.type) ? retyped(cast, type) : cast;
}

function bindCast(value: Expr, { target, lenient }: ast.ExpressionOf<'cast'>): Expr {
  const { type, length, isBytea } = target;
  const hex = isBytea && isUntyped(value) && value.parameter === undefined ? value.value : null;
  if (typeof hex === 'string' && /^\\x[\da-f]*$/i.test(hex) && hex.length % 2 === 0) {
    return literal(parseBytea(hex), types.BLOB);
  }
  const cast = (lenient ? tryCast : castTo)(value, type ?? decimalFor(value));
  if (length === undefined) return cast;
  const bounds = [1, length].map((bound) => literal(BigInt(bound), types.INTEGER));
  return bindCall('substring', [cast, ...bounds]);
}

/** PostgreSQL's bare NUMERIC keeps every digit. This does wherever the digits are known. */
function decimalFor(value: Expr): types.SqlType {
  if (value.type.kind === 'decimal') return value.type;
  if (isExactNumeric(value.type)) return types.decimal(wholeDigitsOf(value.type), 0);
  // A parameter's type must not depend on its value.
  const text = isUntyped(value) && value.parameter === undefined ? value.value : null;
  return typeof text === 'string' ? decimalTypeOf(text) : DEFAULT_DECIMAL;
}

function bindIs(binder: Binder, { value, test }: ast.ExpressionOf<'is'>, scope: Scope): Expr {
  if (test === 'null') {
    return and(itemsOf(value).map((item) => isNull(binder.expression(item, scope))));
  }
  const truth = bindPredicate(binder, value, scope, `is ${test}`);
  if (test === 'unknown') return isNull(truth);
  return compare('notDistinct', truth, test === 'true' ? TRUE : FALSE);
}

function bindCase(binder: Binder, syntax: ast.ExpressionOf<'case'>, scope: Scope): Expr {
  const { operand, branches, otherwise } = syntax;
  const tests = branches.map(({ when }) => {
    const test: ast.Expression = operand
      ? { kind: 'compare', op: '=', left: operand, right: when, offset: when.offset }
      : when;
    return bindPredicate(binder, test, scope, 'when');
  });
  const outcomes = branches.map(({ result }) => binder.expression(result, scope));
  outcomes.push(otherwise ? binder.expression(otherwise, scope) : untypedLiteral(null));
  const results = unify(outcomes, 'CASE');
  return {
    kind: 'case',
    branches: tests.map((when, index) => ({ when, result: results[index] })),
    otherwise: results[tests.length],
    type: results[0].type,
  };
}
