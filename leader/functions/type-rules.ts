import {
  type DecimalType,
  DOUBLE,
  decimal,
  isFloat,
  isInteger,
  isMoment,
  isNested,
  isNumeric,
  isTimestamp,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  sameType,
  scaleOf,
  TIMESTAMP_NS,
  type TypeKind,
} from '../../shared/types/sql-type.ts';
import { fieldIndex, meetNested, wholeDigitsOf } from '../../shared/types/widen.ts';

/** Within a chain, a kind casts implicitly to those after it. */
const WIDENING_CHAINS: readonly (readonly TypeKind[])[] = [
  ['smallint', 'integer', 'bigint', 'decimal', 'real', 'double'],
  ['date', 'timestamp', 'timestamptz'],
  ['date', 'timestamp', 'timestamp_ns'],
];

export function widensTo(from: TypeKind, to: TypeKind): boolean {
  const inOrder = (chain: readonly TypeKind[]) =>
    chain.includes(from) && chain.indexOf(from) < chain.indexOf(to);
  return from === to || WIDENING_CHAINS.some(inOrder);
}

export function isCastable(from: SqlType, to: SqlType): boolean {
  const isNumberLike = (type: SqlType) => isNumeric(type) || type.kind === 'boolean';
  if (from.kind === 'varchar' || to.kind === 'varchar') return true;
  if (isNumberLike(from) && isNumberLike(to)) return true;
  if (isNested(from)) return isItemCastable(from, to);
  if (isMoment(from)) return isMoment(to) || (isTimestamp(from) && to.kind === 'time');
  return [from, to].every(({ kind }) => kind === 'blob' || kind === 'uuid');
}

/** What `castNested` can do. Two structs must have a field in common. */
function isItemCastable(from: SqlType, to: SqlType): boolean {
  if (from.kind === 'list' && to.kind === 'list') return isItemCastable(from.element, to.element);
  if (from.kind === 'map' && to.kind === 'map') {
    return isItemCastable(from.key, to.key) && isItemCastable(from.value, to.value);
  }
  if (from.kind === 'struct' && to.kind === 'struct') {
    const shared = to.fields.flatMap(({ name, type }) => {
      const source = from.fields[fieldIndex(from, name)];
      return source ? [isItemCastable(source.type, type)] : [];
    });
    return shared.every(Boolean) && (shared.length > 0 || from.fields.length === 0);
  }
  const isText = from.kind === 'varchar' || to.kind === 'varchar';
  return isText || widensTo(from.kind, to.kind) || (isInteger(from) && isInteger(to));
}

export function isExactNumeric(type: { readonly kind: TypeKind }): boolean {
  return isInteger(type) || type.kind === 'decimal';
}

/** Past 38 digits the scale is kept: a value that does not fit is an error, never rounded. */
export function cappedDecimal(wholeDigits: number, scale: number): DecimalType {
  return decimal(Math.max(Math.min(wholeDigits + scale, MAX_DECIMAL_PRECISION), 1), scale);
}

/** The type of a column that holds values of both types, if there is one. */
export function commonType(a: SqlType, b: SqlType): SqlType | undefined {
  if (sameType(a, b)) return a;
  if (isNested(a)) return meetNested(a, b, commonType);
  const wider = widensTo(a.kind, b.kind) ? b : widensTo(b.kind, a.kind) ? a : undefined;
  if (wider?.kind !== 'decimal') return wider;
  const wholeDigits = Math.max(wholeDigitsOf(a), wholeDigitsOf(b));
  return cappedDecimal(wholeDigits, Math.max(scaleOf(a), scaleOf(b)));
}

/** The type in which an operator works. REAL meets any other number in DOUBLE, losing less. */
export function operandType(a: SqlType, b: SqlType): SqlType | undefined {
  if (isNested(a)) return meetNested(a, b, operandType);
  const common = commonType(a, b);
  return common && isFloat(common) && a.kind !== b.kind ? DOUBLE : common;
}

/** The same for a comparison, in which any two dates or timestamps meet. */
export function comparisonType(a: SqlType, b: SqlType): SqlType | undefined {
  return operandType(a, b) ?? (isMoment(a) && isMoment(b) ? TIMESTAMP_NS : undefined);
}
