// What SQL type a leaf of the schema has, and how its stored values become values of that type.

import type { ParquetType } from 'hyparquet';
import { ConvertedTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DATE,
  DOUBLE,
  decimal,
  INTEGER,
  INTERVAL,
  MAX_DECIMAL_PRECISION,
  REAL,
  SMALLINT,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  UUID,
  VARCHAR,
} from '../../types/sql-type.ts';
import { expectValid } from './corruption.ts';
import type { ThriftSchemaElement, ThriftTemporalType } from './thrift.ts';

/** `millis` and `nanos` become microseconds. */
export type Conversion = 'none' | 'unsigned' | 'millis' | 'nanos';

export interface LeafType {
  readonly type: SqlType;
  readonly physical: ParquetType;
  /** The bytes of a PLAIN value; 0 for BOOLEAN and BYTE_ARRAY. */
  readonly width: number;
  readonly conversion: Conversion;
}

type Reading = readonly [SqlType, Conversion?];

const UNANNOTATED: Record<ParquetType, readonly [SqlType, width: number]> = {
  BOOLEAN: [BOOLEAN, 0],
  INT32: [INTEGER, 4],
  INT64: [BIGINT, 8],
  INT96: [TIMESTAMP, 12],
  FLOAT: [REAL, 4],
  DOUBLE: [DOUBLE, 8],
  BYTE_ARRAY: [BLOB, 0],
  FIXED_LEN_BYTE_ARRAY: [BLOB, 0],
};

/** By physical type, or fixed length, and annotation. Unsigned integers take the next type up. */
const ANNOTATED = new Map<string, Reading>([
  ['INT32 INT_8', [SMALLINT]],
  ['INT32 INT_16', [SMALLINT]],
  ['INT32 UINT_8', [SMALLINT]],
  ['INT32 UINT_32', [BIGINT, 'unsigned']],
  ['INT32 DATE', [DATE]],
  ['INT32 TIME_MILLIS', [TIME, 'millis']],
  ['INT64 UINT_64', [decimal(20, 0), 'unsigned']],
  ['INT64 TIME_MICROS', [TIME]],
  ['INT64 TIME_NANOS', [TIME, 'nanos']],
  ['INT64 TIMESTAMP_MILLIS', [TIMESTAMP, 'millis']],
  ['INT64 TIMESTAMP_MICROS', [TIMESTAMP]],
  ['INT64 TIMESTAMP_NANOS', [TIMESTAMP_NS]],
  ['INT64 UTC_MILLIS', [TIMESTAMPTZ, 'millis']],
  ['INT64 UTC_MICROS', [TIMESTAMPTZ]],
  // TIMESTAMPTZ would drop three digits.
  ['INT64 UTC_NANOS', [TIMESTAMP_NS]],
  ['BYTE_ARRAY UTF8', [VARCHAR]],
  ['BYTE_ARRAY ENUM', [VARCHAR]],
  ['BYTE_ARRAY JSON', [VARCHAR]],
  ['2 FLOAT16', [REAL]],
  ['12 INTERVAL', [INTERVAL]],
  ['16 UUID', [UUID]],
]);

const DECIMAL_CARRIERS = ['INT32', 'INT64', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'];

/** The logical types without parameters, under the names of the older annotations. */
const LOGICAL_NAMES = new Map([
  ['field_1', 'UTF8'],
  ['field_2', 'MAP'],
  ['field_3', 'LIST'],
  ['field_4', 'ENUM'],
  ['field_6', 'DATE'],
  ['field_11', 'UNKNOWN'],
  ['field_12', 'JSON'],
  ['field_14', 'UUID'],
  ['field_15', 'FLOAT16'],
]);

function unitOf({ field_2: { field_1: millis, field_2: micros } }: ThriftTemporalType): string {
  return millis ? 'MILLIS' : micros ? 'MICROS' : 'NANOS';
}

export function annotationOf(element: ThriftSchemaElement): string | undefined {
  const { field_6: converted = -1, field_10: logical = {} } = element;
  const { field_5: decimalType, field_7: time, field_8: timestamp, field_10: integer } = logical;
  if (decimalType) return 'DECIMAL';
  if (integer) return `${integer.field_2 ? 'INT' : 'UINT'}_${integer.field_1}`;
  if (time) return `TIME_${unitOf(time)}`;
  if (timestamp) return `${timestamp.field_1 ? 'UTC' : 'TIMESTAMP'}_${unitOf(timestamp)}`;
  return LOGICAL_NAMES.get(Object.keys(logical)[0]) ?? ConvertedTypes[converted];
}

function decimalOf(element: ThriftSchemaElement, physical: ParquetType): SqlType {
  const scale = element.field_10?.field_5?.field_1 ?? element.field_7 ?? 0;
  const precision = element.field_10?.field_5?.field_2 ?? element.field_8 ?? 0;
  const whole = Number.isInteger(precision) && Number.isInteger(scale);
  const wellFormed = whole && precision >= 1 && scale >= 0 && scale <= precision;
  expectValid(wellFormed && DECIMAL_CARRIERS.includes(physical), 'an impossible decimal type');
  return decimal(precision, scale);
}

/** An annotation that we do not know leaves the physical type as it is, as the format asks. */
export function leafTypeOf(element: ThriftSchemaElement): LeafType {
  const { field_1: typeCode = -1, field_2: length = 0 } = element;
  const physical = ParquetTypes[typeCode];
  expectValid(physical, 'an unknown column type');
  const isFixed = physical === 'FIXED_LEN_BYTE_ARRAY';
  expectValid(!isFixed || (Number.isInteger(length) && length > 0), 'a wrong type length');
  const [plainType, plainWidth] = UNANNOTATED[physical];
  const width = isFixed ? length : plainWidth;
  const annotation = annotationOf(element);
  const [type, conversion = 'none']: Reading =
    annotation === 'DECIMAL'
      ? [decimalOf(element, physical)]
      : (ANNOTATED.get(`${isFixed ? length : physical} ${annotation}`) ?? [plainType]);
  return { type, physical, width, conversion };
}

export function isSupported({ type }: LeafType): boolean {
  return type.kind !== 'decimal' || type.precision <= MAX_DECIMAL_PRECISION;
}
