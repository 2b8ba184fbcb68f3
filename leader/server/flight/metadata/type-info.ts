// Shoal's types as JDBC and ODBC describe theirs.

import * as arrow from 'apache-arrow';
import { MAX_DECIMAL_PRECISION } from '../../../../shared/types/sql-type.ts';
import { type Cell, INT32, type Listing, listing, optional, required, TEXT } from './listing.ts';

interface XdbcType {
  readonly name: string;
  /** In the standard's XdbcDataType. */
  readonly code: number;
  /** Digits in `radix` for a number, and else the characters of its text. */
  readonly size?: number;
  readonly radix?: 2 | 10;
  readonly maxScale?: number;
  readonly parameters?: readonly string[];
  /** In XdbcDatetimeSubcode. */
  readonly subcode?: number;
}

const DATETIME = 9;
const INTERVAL = 10;
const NULLABLE = 1;
const SEARCHABLE_WITHOUT_LIKE = 2;
const SEARCHABLE = 3;

const TYPES: readonly XdbcType[] = [
  { name: 'BOOLEAN', code: -7, size: 1 },
  { name: 'SMALLINT', code: 5, size: 5, radix: 10, maxScale: 0 },
  { name: 'INTEGER', code: 4, size: 10, radix: 10, maxScale: 0 },
  { name: 'BIGINT', code: -5, size: 19, radix: 10, maxScale: 0 },
  { name: 'REAL', code: 7, size: 24, radix: 2 },
  { name: 'DOUBLE', code: 8, size: 53, radix: 2 },
  {
    name: 'DECIMAL',
    code: 3,
    size: MAX_DECIMAL_PRECISION,
    radix: 10,
    maxScale: MAX_DECIMAL_PRECISION,
    parameters: ['precision', 'scale'],
  },
  { name: 'CHAR', code: 1, parameters: ['length'] },
  { name: 'VARCHAR', code: 12, parameters: ['length'] },
  { name: 'BLOB', code: -3 },
  { name: 'UUID', code: -2, size: 16 },
  { name: 'DATE', code: 91, size: 10, subcode: 1 },
  { name: 'TIME', code: 92, size: 15, maxScale: 6, subcode: 2 },
  { name: 'TIMESTAMP', code: 93, size: 26, maxScale: 6, subcode: 3 },
  { name: 'TIMESTAMP_NS', code: 93, size: 29, maxScale: 9, subcode: 3 },
  { name: 'TIMESTAMP WITH TIME ZONE', code: 93, size: 32, maxScale: 6, subcode: 5 },
  // No subcode has both months and seconds.
  { name: 'INTERVAL', code: INTERVAL, maxScale: 6, subcode: 0 },
];

const BOOL = new arrow.Bool();
const isText = ({ name }: XdbcType) => name.endsWith('CHAR');
const quote = ({ name, radix }: XdbcType) => (radix || name === 'BOOLEAN' ? undefined : "'");
const falseIfNumber = ({ radix }: XdbcType) => radix && false;

const COLUMNS: readonly [arrow.Field, (type: XdbcType) => Cell | undefined][] = [
  [required('type_name', TEXT), ({ name }) => name],
  [required('data_type', INT32), ({ code }) => code],
  [optional('column_size', INT32), ({ size }) => size],
  [optional('literal_prefix', TEXT), quote],
  [optional('literal_suffix', TEXT), quote],
  [optional('create_params', new arrow.List(required('item', TEXT))), (it) => it.parameters],
  [required('nullable', INT32), () => NULLABLE],
  [required('case_sensitive', BOOL), isText],
  [required('searchable', INT32), (it) => (isText(it) ? SEARCHABLE : SEARCHABLE_WITHOUT_LIKE)],
  [optional('unsigned_attribute', BOOL), falseIfNumber],
  [required('fixed_prec_scale', BOOL), () => false],
  [optional('auto_increment', BOOL), falseIfNumber],
  [optional('local_type_name', TEXT), () => null],
  [optional('minimum_scale', INT32), ({ maxScale }) => maxScale && 0],
  [optional('maximum_scale', INT32), ({ maxScale }) => maxScale],
  [required('sql_data_type', INT32), ({ code, subcode }) => (subcode ? DATETIME : code)],
  [optional('datetime_subcode', INT32), ({ subcode }) => subcode],
  [optional('num_prec_radix', INT32), ({ radix }) => radix],
  [optional('interval_precision', INT32), () => null],
];

export function typeInfo(wanted: number | undefined): Listing {
  const fields = COLUMNS.map(([field]) => field);
  return listing(fields, ['data_type', 'type_name'], () =>
    TYPES.filter(({ code }) => code === (wanted ?? code)).map((type) =>
      COLUMNS.map(([, cellOf]) => cellOf(type) ?? null),
    ),
  );
}
