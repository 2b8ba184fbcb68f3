import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { decimalToDouble, rescale } from '../../shared/types/decimal.ts';
import { momentFactor, NANOSECONDS } from '../../shared/types/moments.ts';
import { parseDatum } from '../../shared/types/parse.ts';
import { decimalTypeOf } from '../../shared/types/parse-number.ts';
import { rangeOfType } from '../../shared/types/range.ts';
import {
  decimal,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  sameType,
  scaleOf,
  typeName,
  VARCHAR,
} from '../../shared/types/sql-type.ts';
import { wholeDigitsOf } from '../../shared/types/widen.ts';
import type { Expr, ExprOf } from '../plan/expr.ts';
import { zonedCast } from './session-zone.ts';
import { commonType, comparisonType, isCastable, isExactNumeric, widensTo } from './type-rules.ts';

export function isUntyped(expr: Expr): expr is ExprOf<'literal'> & { readonly untyped: true } {
  return expr.kind === 'literal' && expr.untyped === true;
}

/** Whether it is a list as written that holds no value, such as `[]`, and so suits any list type. */
export function isBlankList(expr: Expr): boolean {
  if (expr.kind !== 'call' || expr.name !== 'pack' || expr.type.kind !== 'list') return false;
  return expr.args.slice(1).every((item) => item.kind === 'literal' && item.value === null);
}

/** An explicit cast. An untyped literal is parsed at once, and so takes the type itself. */
export function castTo(expr: Expr, type: SqlType): Expr {
  const zoned = zonedCast(expr, type, castTo);
  if (zoned) return zoned;
  if (isUntyped(expr)) {
    const { untyped: _, value, ...rest } = expr;
    return { ...rest, value: typeof value === 'string' ? parseDatum(value, type) : value, type };
  }
  if (sameType(expr.type, type)) return expr;
  if (type.kind === 'list' && isBlankList(expr)) return { ...expr, type };
  if (!isCastable(expr.type, type)) {
    const message = `cannot cast type ${typeName(expr.type)} to ${typeName(type)}`;
    throw new ShoalError('cannotCoerce', message);
  }
  // A parameter keeps the first type it was given: that is the one its client is told.
  if (expr.kind === 'literal' && expr.parameter === undefined) {
    const value = widenedValue(expr.value, expr.type, type);
    if (value !== undefined) return { kind: 'literal', value, type };
  }
  return { kind: 'cast', value: expr, type };
}

/** Nearly every query widens a literal, which is too small a job to generate code for. */
export function widenedValue(value: Datum, from: SqlType, to: SqlType): Datum | undefined {
  if (value === null) return null;
  if (typeof value !== 'bigint' || !widensTo(from.kind, to.kind)) return undefined;
  if (to.kind === 'double') return decimalToDouble(value, scaleOf(from));
  const range = rangeOfType(to);
  const factor = momentFactor(from.kind, to.kind);
  const widened = factor ? value * factor : rescale(value, scaleOf(to) - scaleOf(from));
  return range && range.min <= widened && widened <= range.max ? widened : undefined;
}

/** A cast that the user did not write. */
export function coerceTo(expr: Expr, type: SqlType): Expr {
  if (isUntyped(expr) || widensTo(expr.type.kind, type.kind)) return castTo(expr, type);
  const message = `expected a value of type ${typeName(type)}, not ${typeName(expr.type)}`;
  throw new ShoalError('datatypeMismatch', message);
}

/**
 * Gives an untyped literal the type of the value that it meets. Beside a decimal it keeps all its
 * own digits, so that `price = '1.005'` is not true of 1.01.
 */
export function adoptType(expr: Expr, type: SqlType): Expr {
  if (type.kind === 'list' && isBlankList(expr)) return castTo(expr, type);
  if (!isUntyped(expr)) return expr;
  if (type.kind !== 'decimal' || typeof expr.value !== 'string') return castTo(expr, type);
  return castTo(expr, commonType(type, decimalTypeOf(expr.value)) ?? type);
}

type Meet = (a: SqlType, b: SqlType) => SqlType | undefined;
type Mismatch = (a: SqlType, b: SqlType) => ShoalError;

/** Types the untyped among `exprs` by the others, and finds where they all meet. */
function resolve(exprs: readonly Expr[], meet: Meet, mismatch: Mismatch): [Expr[], SqlType] {
  const meetAll = (known: readonly Expr[]) =>
    known.reduce((type, next) => {
      const met = meet(type, next.type);
      if (!met) throw mismatch(type, next.type);
      return met;
    }, known[0]?.type ?? VARCHAR);
  const known = exprs.filter((expr) => !isUntyped(expr) && !isBlankList(expr));
  const context = meetAll(known.length > 0 ? known : exprs.filter(isBlankList).slice(0, 1));
  const typed = exprs.map((expr) => adoptType(expr, context));
  return [typed, meetAll(typed)];
}

/** Casts to one common type. `context` names the construct in an error: CASE, UNION, ... */
export function unify(exprs: readonly Expr[], context: string): Expr[] {
  const [typed, type] = resolve(exprs, commonType, (a, b) => {
    const message = `${context} types ${typeName(a)} and ${typeName(b)} cannot be matched`;
    return new ShoalError('datatypeMismatch', message, { hint: 'Cast one of them.' });
  });
  return typed.map((expr) => castTo(expr, type));
}

/** Makes values comparable, with the fewest casts: integers and decimals need only one scale. */
export function makeAlike(exprs: readonly Expr[]): Expr[] {
  const [typed, type] = resolve(exprs, comparisonType, (a, b) => {
    const message = `cannot compare ${typeName(a)} with ${typeName(b)}`;
    return new ShoalError('undefinedFunction', message, { hint: 'Cast one of them.' });
  });
  if (type.kind === 'timestamp_ns' && typed.some((expr) => expr.type.kind !== type.kind)) {
    return typed.map((value) => ({ kind: 'cast', value, type: NANOSECONDS }));
  }
  if (!isExactNumeric(type)) return typed.map((expr) => castTo(expr, type));

  const scale = scaleOf(type);
  const alike = typed.map((expr) => (scaleOf(expr.type) === scale ? expr : castTo(expr, type)));
  const mayOverflow = (expr: Expr, index: number) =>
    expr !== typed[index] &&
    expr.kind === 'cast' &&
    wholeDigitsOf(expr.value.type) + scale > MAX_DECIMAL_PRECISION;
  // A value too large for the common scale is beyond all the others, so it can stop at 10^38
  // and still compare rightly. Two such values would wrongly become equal.
  const [only, second] = alike.filter(mayOverflow);
  if (only?.kind !== 'cast' || second) return alike;
  const limit = decimal(MAX_DECIMAL_PRECISION + 1, scale);
  const saturated: Expr = { kind: 'call', name: 'saturate', args: [only.value], type: limit };
  return alike.map((expr) => (expr === only ? saturated : expr));
}
