import {
  type DecimalType,
  DOUBLE,
  decimal,
  isFloat,
  isInteger,
  isNumeric,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  sameType,
  scaleOf,
  type TypeKind,
} from '../../shared/types/sql-type.ts';

/** Within a chain, a kind casts implicitly to those after it. */
const WIDENING_CHAINS: readonly (readonly TypeKind[])[] = [
  ['smallint', 'integer', 'bigint', 'decimal', 'real', 'double'],
  ['date', 'timestamp'],
];

const INTEGER_DIGITS: Partial<Record<TypeKind, number>> = { smallint: 5, integer: 10, bigint: 19 };

export function widensTo(from: TypeKind, to: TypeKind): boolean {
  const inOrder = (chain: readonly TypeKind[]) =>
    chain.includes(from) && chain.indexOf(from) < chain.indexOf(to);
  return from === to || WIDENING_CHAINS.some(inOrder);
}

export function isCastable(from: SqlType, to: SqlType): boolean {
  const isNumberLike = (type: SqlType) => isNumeric(type) || type.kind === 'boolean';
  if (from.kind === 'varchar' || to.kind === 'varchar') return true;
  if (isNumberLike(from) && isNumberLike(to)) return true;
  return widensTo(from.kind, to.kind) || widensTo(to.kind, from.kind);
}

export function isExactNumeric(type: { readonly kind: TypeKind }): boolean {
  return isInteger(type) || type.kind === 'decimal';
}

/** The digits before the point. An integer counts as a decimal of its width. */
export function wholeDigitsOf(type: SqlType): number {
  return type.kind === 'decimal' ? type.precision - type.scale : (INTEGER_DIGITS[type.kind] ?? 1);
}

/** Past 38 digits the scale is kept: a value that does not fit is an error, never rounded. */
export function cappedDecimal(wholeDigits: number, scale: number): DecimalType {
  return decimal(Math.max(Math.min(wholeDigits + scale, MAX_DECIMAL_PRECISION), 1), scale);
}

/** The type of a column that holds values of both types, if there is one. */
export function commonType(a: SqlType, b: SqlType): SqlType | undefined {
  if (sameType(a, b)) return a;
  const wider = widensTo(a.kind, b.kind) ? b : widensTo(b.kind, a.kind) ? a : undefined;
  if (wider?.kind !== 'decimal') return wider;
  const wholeDigits = Math.max(wholeDigitsOf(a), wholeDigitsOf(b));
  return cappedDecimal(wholeDigits, Math.max(scaleOf(a), scaleOf(b)));
}

/** The type in which an operator works. REAL meets any other number in DOUBLE, losing less. */
export function operandType(a: SqlType, b: SqlType): SqlType | undefined {
  const common = commonType(a, b);
  return common && isFloat(common) && a.kind !== b.kind ? DOUBLE : common;
}
