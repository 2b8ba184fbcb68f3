// PostgreSQL's types as its clients know them: by OIDs that are the same in every server.

import { defined } from '../../shared/errors/assert.ts';
import { MODIFIER_HEADER } from '../../shared/runtime/scalar/catalog.ts';
import * as types from '../../shared/types/sql-type.ts';
import { VECTOR, VECTOR_TEXT } from './alias-types.ts';

export interface PostgresType {
  readonly oid: number;
  /** As in `pg_type`: `int4`, `_int4`. */
  readonly name: string;
  /** As SQL spells it: `integer`, `integer[]`. */
  readonly spelling: string;
  /** The bytes of a value, or -1 if that varies. */
  readonly size: number;
  /** `pg_type.typcategory`. */
  readonly category: string;
  /** What its values are to Shoal. Undefined where only the value can tell, as for NUMERIC. */
  readonly sqlType?: types.SqlType;
  readonly arrayOid?: number;
  /** Of an array. */
  readonly element?: PostgresType;
}

type Row = readonly [
  name: string,
  oid: number,
  arrayOid: number,
  size: number,
  category: string,
  sqlType: types.SqlType | undefined,
  spelling?: string,
];

const ROWS: readonly Row[] = [
  ['bool', 16, 1000, 1, 'B', types.BOOLEAN, 'boolean'],
  ['bytea', 17, 1001, -1, 'U', types.BLOB],
  ['char', 18, 1002, 1, 'Z', types.VARCHAR, '"char"'],
  ['name', 19, 1003, 64, 'S', types.VARCHAR],
  ['int8', 20, 1016, 8, 'N', types.BIGINT, 'bigint'],
  ['int2', 21, 1005, 2, 'N', types.SMALLINT, 'smallint'],
  ['int2vector', 22, 1006, -1, 'A', types.VARCHAR],
  ['int4', 23, 1007, 4, 'N', types.INTEGER, 'integer'],
  ['regproc', 24, 1008, 4, 'N', types.INTEGER],
  ['text', 25, 1009, -1, 'S', types.VARCHAR],
  ['oid', 26, 1028, 4, 'N', types.INTEGER],
  ['json', 114, 199, -1, 'U', types.VARCHAR],
  ['float4', 700, 1021, 4, 'N', types.REAL, 'real'],
  ['float8', 701, 1022, 8, 'N', types.DOUBLE, 'double precision'],
  ['bpchar', 1042, 1014, -1, 'S', types.VARCHAR, 'character'],
  ['varchar', 1043, 1015, -1, 'S', types.VARCHAR, 'character varying'],
  ['date', 1082, 1182, 4, 'D', types.DATE],
  ['time', 1083, 1183, 8, 'D', types.TIME, 'time without time zone'],
  ['timestamp', 1114, 1115, 8, 'D', types.TIMESTAMP, 'timestamp without time zone'],
  ['timestamptz', 1184, 1185, 8, 'D', types.TIMESTAMPTZ, 'timestamp with time zone'],
  ['interval', 1186, 1187, 16, 'T', types.INTERVAL],
  ['numeric', 1700, 1231, -1, 'N', undefined],
  ['regclass', 2205, 2210, 4, 'N', types.INTEGER],
  ['regtype', 2206, 2211, 4, 'N', types.INTEGER],
  ['uuid', 2950, 2951, 16, 'U', types.UUID],
  ['jsonb', 3802, 3807, -1, 'U', types.VARCHAR],
  ['regnamespace', 4089, 4090, 4, 'N', types.INTEGER],
  ['regrole', 4096, 4097, 4, 'N', types.INTEGER],
];

function withArray([name, oid, arrayOid, size, category, sqlType, spelling = name]: Row) {
  const element: PostgresType = { oid, name, spelling, size, category, sqlType, arrayOid };
  const array: PostgresType = {
    oid: arrayOid,
    name: `_${name}`,
    spelling: `${spelling}[]`,
    size: -1,
    category: 'A',
    sqlType: sqlType && { kind: 'list', element: sqlType },
    element,
  };
  return [element, array];
}

export const POSTGRES_TYPES: readonly PostgresType[] = ROWS.flatMap(withArray);

export const UTF8_ENCODING = 6;

const ARRAY_INPUT = { oid: 750, name: 'array_in', result: 0 };
const FIRST_INPUT_OID = 5000;

/** The function that PostgreSQL would read a value's text with. */
export function inputFunctionOf({ oid, name, element }: PostgresType) {
  return element ? ARRAY_INPUT : { oid: FIRST_INPUT_OID + oid, name: `${name}in`, result: oid };
}

export const INPUT_FUNCTIONS = [...new Set(POSTGRES_TYPES.map(inputFunctionOf))];

const BY_OID = new Map(POSTGRES_TYPES.map((type) => [type.oid, type]));
const BY_NAME = new Map(POSTGRES_TYPES.map((type) => [type.name, type]));

export const typeWithOid = (oid: number) => BY_OID.get(oid);
const typeNamed = (name: string) => BY_NAME.get(name);

export const TYPE_NAMES: Record<types.TypeKind, string> = {
  boolean: 'bool',
  smallint: 'int2',
  integer: 'int4',
  bigint: 'int8',
  real: 'float4',
  double: 'float8',
  decimal: 'numeric',
  varchar: 'text',
  blob: 'bytea',
  uuid: 'uuid',
  date: 'date',
  time: 'time',
  timestamp: 'timestamp',
  timestamptz: 'timestamptz',
  // A timestamp would lose its last three digits.
  timestamp_ns: 'text',
  interval: 'interval',
  list: 'json',
  struct: 'json',
  map: 'json',
};

/** A result's column, or a table's with the length that it declares. */
export interface Typed {
  readonly type: types.SqlType;
  readonly length?: number;
  readonly padded?: boolean;
}

/** A list of flat values is an array. PostgreSQL's arrays cannot be ragged, so all else that nests is JSON. */
export function postgresTypeOf({ type, length, padded }: Typed): PostgresType {
  if (type === VECTOR || type === VECTOR_TEXT) return defined(typeNamed('int2vector'), 'vector');
  const isArray = type.kind === 'list' && !types.isNested(type.element);
  const plain = isArray ? `_${TYPE_NAMES[type.element.kind]}` : TYPE_NAMES[type.kind];
  const name = padded ? 'bpchar' : length === undefined ? plain : 'varchar';
  return defined(typeNamed(name), 'PostgreSQL type');
}

/** `atttypmod`: a length, or a precision and a scale, in one number; -1 for neither. */
export function typeModifier({ type, length }: Typed): number {
  const flat = type.kind === 'list' ? type.element : type;
  if (flat.kind === 'decimal') return ((flat.precision << 16) | flat.scale) + MODIFIER_HEADER;
  return length === undefined ? -1 : length + MODIFIER_HEADER;
}
