export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

type SimpleKind =
  | 'boolean'
  | 'smallint'
  | 'integer'
  | 'bigint'
  | 'real'
  | 'double'
  | 'varchar'
  | 'date'
  | 'timestamp'
  | 'interval';

export type SqlType = { readonly kind: SimpleKind } | DecimalType;
export type TypeKind = SqlType['kind'];

export const MAX_DECIMAL_PRECISION = 38;

export const BOOLEAN: SqlType = { kind: 'boolean' };
export const SMALLINT: SqlType = { kind: 'smallint' };
export const INTEGER: SqlType = { kind: 'integer' };
export const BIGINT: SqlType = { kind: 'bigint' };
export const REAL: SqlType = { kind: 'real' };
export const DOUBLE: SqlType = { kind: 'double' };
export const VARCHAR: SqlType = { kind: 'varchar' };
export const DATE: SqlType = { kind: 'date' };
export const TIMESTAMP: SqlType = { kind: 'timestamp' };
export const INTERVAL: SqlType = { kind: 'interval' };

export function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}

export function typeName(type: SqlType): string {
  return type.kind === 'decimal'
    ? `DECIMAL(${type.precision},${type.scale})`
    : type.kind.toUpperCase();
}

export function sameType(a: SqlType, b: SqlType): boolean {
  return typeName(a) === typeName(b);
}

export function isInteger({ kind }: { readonly kind: TypeKind }): boolean {
  return kind === 'smallint' || kind === 'integer' || kind === 'bigint';
}

export function isFloat({ kind }: { readonly kind: TypeKind }): boolean {
  return kind === 'real' || kind === 'double';
}

export function isNumeric(type: { readonly kind: TypeKind }): boolean {
  return isInteger(type) || isFloat(type) || type.kind === 'decimal';
}

/** Whether values are held as whole numbers: 0 or 1, unscaled digits, days or microseconds. */
export function isExact(type: { readonly kind: TypeKind }): boolean {
  return !isFloat(type) && type.kind !== 'varchar' && type.kind !== 'interval';
}

export function scaleOf(type: SqlType): number {
  return type.kind === 'decimal' ? type.scale : 0;
}
