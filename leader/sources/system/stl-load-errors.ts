import { SQL_STATES } from '../../../shared/errors/shoal-error.ts';
import { BIGINT, INTEGER, TIMESTAMP, VARCHAR } from '../../../shared/types/sql-type.ts';
import { keptLoads, type LoadError } from '../../statements/copy/load-errors.ts';
import { systemTable, tableNumber } from './system-table.ts';

/** Redshift's codes for a value that is not of its column's type. */
const CODES_BY_TYPE = new Map([
  ['DATE', 1205],
  ['TIMESTAMP', 1206],
  ['REAL', 1208],
  ['DOUBLE', 1208],
  ['DECIMAL', 1209],
  ['BOOLEAN', 1210],
]);

function codeOf({ condition, column, reason }: LoadError): number {
  if (condition === 'stringDataRightTruncation') return 1204;
  if (condition === 'notNullViolation') return 1213;
  if (condition === 'characterNotInRepertoire') return 1220;
  const [, expected, found] = /^expected (\d+) fields, but found (\d+)/.exec(reason) ?? [];
  if (found) return Number(found) > Number(expected) ? 1202 : 1214;
  if (!column) return 1216;
  return CODES_BY_TYPE.get(column.type.split(/[^A-Z]/)[0]) ?? 1207;
}

export const STL_LOAD_ERRORS = systemTable(
  'stl_load_errors',
  async ({ transaction, rights }) =>
    (await keptLoads(transaction.home))
      .filter(({ user = '' }) => rights.actsAs(user))
      .flatMap((load) => load.errors.map((error) => ({ load, error }))),
  [
    ['query', INTEGER, ({ load }) => load.queryId ?? load.number],
    ['tbl', BIGINT, ({ load }) => tableNumber(load.tableId)],
    ['table_name', VARCHAR, ({ load }) => load.tableName],
    ['starttime', TIMESTAMP, ({ load }) => BigInt(load.startMs) * 1000n],
    ['filename', VARCHAR, ({ error }) => error.file],
    ['line_number', BIGINT, ({ error }) => error.line],
    ['colname', VARCHAR, ({ error }) => error.column?.name],
    ['type', VARCHAR, ({ error }) => error.column?.type],
    ['col_length', INTEGER, ({ error }) => error.column?.length],
    ['position', INTEGER, ({ error }) => error.position],
    ['raw_line', VARCHAR, ({ error }) => error.rawLine],
    ['raw_field_value', VARCHAR, ({ error }) => error.value],
    ['err_code', INTEGER, ({ error }) => codeOf(error)],
    ['err_reason', VARCHAR, ({ error }) => error.reason],
    ['sqlstate', VARCHAR, ({ error }) => SQL_STATES[error.condition]],
    ['userid', INTEGER, ({ load }, { postgres }) => postgres.roleOid(load.user ?? '') || undefined],
  ],
);
