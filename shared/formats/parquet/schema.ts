import type { ParquetType } from 'hyparquet';
import { ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import { bytesOf } from '../../memory/copy-bytes.ts';
import {
  BIGINT,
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
  TIMESTAMP,
  VARCHAR,
} from '../../types/sql-type.ts';
import { expectValid } from './corruption.ts';
import type { ThriftSchemaElement } from './thrift.ts';

/** How stored values become those of the SQL type. */
export type Conversion = 'none' | 'unsigned' | 'millis' | 'nanos';

/** A top-level column that holds one value a row, of a type that we have. */
export interface FlatField {
  readonly kind: 'flat';
  readonly name: string;
  readonly type: SqlType;
  readonly physical: ParquetType;
  /** The bytes of a PLAIN value; 0 for BOOLEAN and BYTE_ARRAY. */
  readonly width: number;
  readonly conversion: Conversion;
  readonly optional: boolean;
  /** Its place among the chunks of a row group. */
  readonly leaf: number;
}

export type Field =
  FlatField | { readonly kind: 'unsupported'; readonly name: string; readonly typeName: string };

type Reading = readonly [SqlType, Conversion?];

const WIDTHS: Partial<Record<ParquetType, number>> = {
  INT32: 4,
  INT64: 8,
  INT96: 12,
  FLOAT: 4,
  DOUBLE: 8,
};

/** By physical type and annotation. Unsigned integers take the next type that holds them. */
const READINGS = new Map<string, Reading>([
  ['BOOLEAN', [BOOLEAN]],
  ['INT32', [INTEGER]],
  ['INT32 INT_8', [SMALLINT]],
  ['INT32 INT_16', [SMALLINT]],
  ['INT32 INT_32', [INTEGER]],
  ['INT32 UINT_8', [SMALLINT]],
  ['INT32 UINT_16', [INTEGER]],
  ['INT32 UINT_32', [BIGINT, 'unsigned']],
  ['INT32 DATE', [DATE]],
  ['INT64', [BIGINT]],
  ['INT64 INT_64', [BIGINT]],
  ['INT64 UINT_64', [decimal(20, 0), 'unsigned']],
  ['INT64 TIMESTAMP_MILLIS', [TIMESTAMP, 'millis']],
  ['INT64 TIMESTAMP_MICROS', [TIMESTAMP]],
  ['INT64 TIMESTAMP_NANOS', [TIMESTAMP, 'nanos']],
  ['INT96', [TIMESTAMP]],
  ['FLOAT', [REAL]],
  ['DOUBLE', [DOUBLE]],
  ['BYTE_ARRAY UTF8', [VARCHAR]],
  ['BYTE_ARRAY ENUM', [VARCHAR]],
  ['BYTE_ARRAY JSON', [VARCHAR]],
  ['FIXED_LEN_BYTE_ARRAY INTERVAL', [INTERVAL]],
]);

const DECIMAL_CARRIERS = ['INT32', 'INT64', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'];

/** The logical types without parameters, under the names of the older annotations. */
const LOGICAL_NAMES = new Map([
  ['field_1', 'UTF8'],
  ['field_2', 'MAP'],
  ['field_3', 'LIST'],
  ['field_4', 'ENUM'],
  ['field_6', 'DATE'],
  ['field_7', 'TIME'],
  ['field_12', 'JSON'],
  ['field_13', 'BSON'],
  ['field_14', 'UUID'],
  ['field_15', 'FLOAT16'],
  ['field_16', 'VARIANT'],
  ['field_17', 'GEOMETRY'],
  ['field_18', 'GEOGRAPHY'],
]);

function annotationOf(element: ThriftSchemaElement): string | undefined {
  const { field_6: converted = -1, field_10: logical = {} } = element;
  const { field_5: decimalType, field_8: timestamp, field_10: integer } = logical;
  if (decimalType) return 'DECIMAL';
  if (integer) return `${integer.field_2 ? 'INT' : 'UINT'}_${integer.field_1}`;
  if (timestamp) {
    const { field_1: millis, field_2: micros } = timestamp.field_2;
    return `TIMESTAMP_${millis ? 'MILLIS' : micros ? 'MICROS' : 'NANOS'}`;
  }
  return LOGICAL_NAMES.get(Object.keys(logical)[0]) ?? ConvertedTypes[converted];
}

/** How to read a leaf, or else the name of its type. */
function readingOf(element: ThriftSchemaElement, physical: ParquetType): Reading | string {
  const annotation = annotationOf(element);
  if (annotation === undefined) return READINGS.get(physical) ?? 'BLOB';
  if (annotation !== 'DECIMAL') return READINGS.get(`${physical} ${annotation}`) ?? annotation;
  const scale = element.field_10?.field_5?.field_1 ?? element.field_7 ?? 0;
  const precision = element.field_10?.field_5?.field_2 ?? element.field_8 ?? 0;
  const wellFormed = precision >= 1 && scale >= 0 && scale <= precision;
  expectValid(wellFormed && DECIMAL_CARRIERS.includes(physical), 'an impossible decimal type');
  if (precision > MAX_DECIMAL_PRECISION) return `DECIMAL(${precision},${scale})`;
  return [decimal(precision, scale)];
}

function fieldOf(element: ThriftSchemaElement, name: string, leaf: number): Field {
  const { field_1: typeCode = -1, field_2: length = 0, field_3: repetitionCode = 0 } = element;
  const repetition = FieldRepetitionTypes[repetitionCode];
  if (repetition === 'REPEATED') return { kind: 'unsupported', name, typeName: 'LIST' };
  if (!isLeaf(element)) {
    return { kind: 'unsupported', name, typeName: annotationOf(element) ?? 'STRUCT' };
  }
  const physical = ParquetTypes[typeCode];
  expectValid(physical && repetition, 'an unknown column type');
  const reading = readingOf(element, physical);
  if (typeof reading === 'string') return { kind: 'unsupported', name, typeName: reading };
  const [type, conversion = 'none'] = reading;
  const isFixed = physical === 'FIXED_LEN_BYTE_ARRAY';
  expectValid(!isFixed || (type === INTERVAL ? length === 12 : length > 0), 'a wrong type length');
  const width = isFixed ? length : (WIDTHS[physical] ?? 0);
  const optional = repetition === 'OPTIONAL';
  return { kind: 'flat', name, type, physical, width, conversion, optional, leaf };
}

function isLeaf(element: ThriftSchemaElement): boolean {
  return !element.field_5 && element.field_1 !== undefined;
}

/** The top-level columns of a schema, which lists its tree depth first. Names are made unique. */
export function parseSchema(elements: readonly ThriftSchemaElement[]): Field[] {
  const fields = new Map<string, Field>();
  let next = 1;
  let leaves = 0;
  while (fields.size < (elements[0].field_5 ?? 0)) {
    const given = bytesOf(elements[next].field_4).toString();
    let name = given;
    for (let copy = 1; fields.has(name); copy++) name = `${given}_${copy}`;
    fields.set(name, fieldOf(elements[next], name, leaves));
    for (let unvisited = 1; unvisited > 0; unvisited--) {
      const element = elements[next++];
      if (isLeaf(element)) leaves++;
      unvisited += element.field_5 ?? 0;
    }
  }
  return [...fields.values()];
}
