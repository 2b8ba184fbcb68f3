export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export interface ListType {
  readonly kind: 'list';
  readonly element: SqlType;
}

export interface StructField {
  readonly name: string;
  readonly type: SqlType;
}

export interface StructType {
  readonly kind: 'struct';
  readonly fields: readonly StructField[];
}

export interface MapType {
  readonly kind: 'map';
  readonly key: SqlType;
  readonly value: SqlType;
}

export type NestedType = ListType | StructType | MapType;

type SimpleKind =
  | 'boolean'
  | 'smallint'
  | 'integer'
  | 'bigint'
  | 'real'
  | 'double'
  | 'varchar'
  | 'blob'
  | 'uuid'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'timestamptz'
  | 'timestamp_ns'
  | 'interval';

export type SqlType = { readonly kind: SimpleKind } | DecimalType | NestedType;
export type TypeKind = SqlType['kind'];

export const MAX_DECIMAL_PRECISION = 38;
/** How many lists, structs and maps may lie one inside another. */
export const MAX_TYPE_DEPTH = 64;

export const BOOLEAN: SqlType = { kind: 'boolean' };
export const SMALLINT: SqlType = { kind: 'smallint' };
export const INTEGER: SqlType = { kind: 'integer' };
export const BIGINT: SqlType = { kind: 'bigint' };
export const REAL: SqlType = { kind: 'real' };
export const DOUBLE: SqlType = { kind: 'double' };
export const VARCHAR: SqlType = { kind: 'varchar' };
export const BLOB: SqlType = { kind: 'blob' };
export const UUID: SqlType = { kind: 'uuid' };
export const DATE: SqlType = { kind: 'date' };
export const TIME: SqlType = { kind: 'time' };
export const TIMESTAMP: SqlType = { kind: 'timestamp' };
export const TIMESTAMPTZ: SqlType = { kind: 'timestamptz' };
export const TIMESTAMP_NS: SqlType = { kind: 'timestamp_ns' };
export const INTERVAL: SqlType = { kind: 'interval' };
export const TEXT_LIST: SqlType = { kind: 'list', element: VARCHAR };

export function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}

export function typeName(type: SqlType): string {
  switch (type.kind) {
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'timestamptz':
      return 'TIMESTAMP WITH TIME ZONE';
    case 'list':
      return `${typeName(type.element)}[]`;
    case 'struct':
      return `STRUCT(${type.fields.map(fieldDeclaration).join(', ')})`;
    case 'map':
      return `MAP(${typeName(type.key)}, ${typeName(type.value)})`;
    default:
      return type.kind.toUpperCase();
  }
}

function fieldDeclaration({ name, type }: StructField): string {
  const written = /^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  return `${written} ${typeName(type)}`;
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

export function isTimestamp({ kind }: { readonly kind: TypeKind }): boolean {
  return kind === 'timestamp' || kind === 'timestamptz' || kind === 'timestamp_ns';
}

export function isMoment(type: { readonly kind: TypeKind }): boolean {
  return type.kind === 'date' || isTimestamp(type);
}

export function isNested(type: { readonly kind: TypeKind }): type is NestedType {
  return type.kind === 'list' || type.kind === 'struct' || type.kind === 'map';
}

/** Whether values are held as bytes that are not UTF-8. */
export function isBinary(type: { readonly kind: TypeKind }): boolean {
  return type.kind === 'blob' || type.kind === 'uuid' || isNested(type);
}

/** Whether values are held as byte strings, of the class `text`. */
export function isBytes(type: { readonly kind: TypeKind }): boolean {
  return type.kind === 'varchar' || isBinary(type);
}

/** Whether values are held as whole numbers: 0 or 1, unscaled digits or units of time. */
export function isExact(type: { readonly kind: TypeKind }): boolean {
  return !isFloat(type) && !isBytes(type) && type.kind !== 'interval';
}

export function scaleOf(type: SqlType): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

/** How many nested types lie one inside another here: 0 for a flat type. */
export function depthOf(type: SqlType): number {
  if (type.kind === 'list') return 1 + depthOf(type.element);
  if (type.kind === 'map') return 1 + Math.max(depthOf(type.key), depthOf(type.value));
  if (type.kind !== 'struct') return 0;
  return 1 + type.fields.reduce((most, field) => Math.max(most, depthOf(field.type)), 0);
}
