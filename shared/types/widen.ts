import { containsRange, rangeOfType } from './range.ts';
import {
  DOUBLE,
  decimal,
  isFloat,
  isInteger,
  isNumeric,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  type StructField,
  type StructType,
  sameType,
  scaleOf,
  type TypeKind,
} from './sql-type.ts';

/** A double tells apart all numbers of so many digits. */
const DOUBLE_DIGITS = 15;
const INTEGER_DIGITS: Partial<Record<TypeKind, number>> = { smallint: 5, integer: 10, bigint: 19 };
const FINER_MOMENTS: Partial<Record<TypeKind, readonly TypeKind[]>> = {
  date: ['timestamp', 'timestamptz', 'timestamp_ns'],
  timestamp: ['timestamptz', 'timestamp_ns'],
};

type Meet = (a: SqlType, b: SqlType) => SqlType | undefined;

/** The type that holds the values of both without rounding any, if there is one. */
export function widenTypes(a: SqlType, b: SqlType): SqlType | undefined {
  if (sameType(a, b)) return a;
  if (isNumeric(a) && isNumeric(b)) return widenNumbers(a, b);
  if (FINER_MOMENTS[a.kind]?.includes(b.kind)) return b;
  if (FINER_MOMENTS[b.kind]?.includes(a.kind)) return a;
  return meetNested(a, b, widenTypes);
}

/** The digits before the point. An integer counts as a decimal of its width. */
export function wholeDigitsOf(type: SqlType): number {
  return type.kind === 'decimal' ? type.precision - type.scale : (INTEGER_DIGITS[type.kind] ?? 1);
}

function widenNumbers(a: SqlType, b: SqlType): SqlType | undefined {
  if (isFloat(a) || isFloat(b)) {
    const fits = (type: SqlType) => wholeDigitsOf(type) + scaleOf(type) <= DOUBLE_DIGITS;
    return fits(a) && fits(b) ? DOUBLE : undefined;
  }
  if (isInteger(a) && isInteger(b)) return wholeDigitsOf(a) > wholeDigitsOf(b) ? a : b;
  const [rangeA, rangeB] = [rangeOfType(a), rangeOfType(b)];
  if (rangeA && rangeB && scaleOf(a) === scaleOf(b)) return containsRange(rangeA, rangeB) ? a : b;
  const scale = Math.max(scaleOf(a), scaleOf(b));
  const precision = Math.max(wholeDigitsOf(a), wholeDigitsOf(b)) + scale;
  return precision <= MAX_DECIMAL_PRECISION ? decimal(precision, scale) : undefined;
}

/** The nested type whose parts are where those of both meet. A struct has the fields of either. */
export function meetNested(a: SqlType, b: SqlType, meet: Meet): SqlType | undefined {
  if (a.kind === 'list' && b.kind === 'list') {
    const element = meet(a.element, b.element);
    return element && { kind: 'list', element };
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [meet(a.key, b.key), meet(a.value, b.value)];
    return key && value && { kind: 'map', key, value };
  }
  return a.kind === 'struct' && b.kind === 'struct' ? meetStructs(a, b, meet) : undefined;
}

function meetStructs(a: StructType, b: StructType, meet: Meet): SqlType | undefined {
  const fields: StructField[] = [];
  const unmatched = new Set(b.fields);
  for (const field of a.fields) {
    const other = b.fields[fieldIndex(b, field.name)];
    const type = other ? meet(field.type, other.type) : field.type;
    if (!type) return undefined;
    unmatched.delete(other);
    fields.push({ name: field.name, type });
  }
  return { kind: 'struct', fields: [...fields, ...unmatched] };
}

/** The field of that name, or else of that name in another case; -1 if there is none. */
export function fieldIndex({ fields }: StructType, name: string): number {
  const exact = fields.findIndex((field) => field.name === name);
  const lower = name.toLowerCase();
  return exact >= 0 ? exact : fields.findIndex((field) => field.name.toLowerCase() === lower);
}
