import { daysFromCivil, MICROS_PER_DAY } from '../types/calendar.ts';
import { bytesOfDatum, type Datum, isInterval } from '../types/datum.ts';
import { formatDatum, formatDouble, formatInterval } from '../types/format.ts';
import { unpackNested } from '../types/nested-datums.ts';
import { formatPostgres, joinArray } from '../types/postgres-text.ts';
import { isMoment, type SqlType, TIMESTAMP } from '../types/sql-type.ts';
import type { Dialect, Operand, Parameter, RemoteType } from './remote.ts';

type Value = NonNullable<Datum>;

/** Whether a value is no date or timestamp, or lies from the first day to before the last. */
function liesWithin(value: Value, type: SqlType, firstDay: number, lastDay: number): boolean {
  if (typeof value !== 'bigint' || !isMoment(type)) return true;
  const unit = type.kind === 'date' ? 1n : BigInt(MICROS_PER_DAY);
  return value >= BigInt(firstDay) * unit && value < BigInt(lastDay) * unit;
}

const POSTGRES_FIRST_DAY = daysFromCivil(-4713, 11, 24);
const POSTGRES_LAST_DAY = daysFromCivil(5_874_898, 1, 1);
const MYSQL_FIRST_DAY = daysFromCivil(1, 1, 1);
const MYSQL_LAST_DAY = daysFromCivil(10_000, 1, 1);
const MYSQL_MAX_TIME = (839 * 3600 - 1) * 1e6 + 999_999;

function postgresText(value: Value, type: SqlType): string {
  // A REAL's shortest digits may name its neighbour once they have been through a double.
  if (typeof value === 'number') return formatDouble(value);
  if (type.kind !== 'list' || !(value instanceof Uint8Array)) return formatPostgres(value, type);
  const items = unpackNested(value, type).map((item) =>
    item === null ? null : postgresText(item, type.element),
  );
  if (type.element.kind !== 'list') return joinArray(items);
  return `{${items.map((item) => item ?? 'NULL').join(',')}}`;
}

const postgres: Dialect = {
  quoteName: (name) => `"${name.replaceAll('"', '""')}"`,
  placeholder: (position) => `$${position}`,
  parameter(value, type) {
    if (typeof value === 'string') return value.includes('\0') ? undefined : value;
    if (type.kind === 'blob' && value instanceof Uint8Array) return value;
    const isHeld = liesWithin(value, type, POSTGRES_FIRST_DAY, POSTGRES_LAST_DAY);
    return isHeld ? postgresText(value, type) : undefined;
  },
};

const mysql: Dialect = {
  quoteName: (name) => `\`${name.replaceAll('`', '``')}\``,
  placeholder: () => '?',
  parameter(value, type) {
    if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
    if (type.kind === 'blob' && value instanceof Uint8Array) return value;
    if (type.kind === 'boolean') return String(value);
    if (isInterval(value)) {
      // A month equals 30 days.
      const micros = (value.months * 30 + value.days) * MICROS_PER_DAY + value.micros;
      const isTime = Math.abs(micros) <= MYSQL_MAX_TIME;
      return isTime ? formatInterval({ months: 0, days: 0, micros }) : undefined;
    }
    if (!liesWithin(value, type, MYSQL_FIRST_DAY, MYSQL_LAST_DAY)) return undefined;
    // The session is in UTC.
    return formatDatum(value, type.kind === 'timestamptz' ? TIMESTAMP : type);
  },
};

export const DIALECTS: Readonly<Record<RemoteType, Dialect>> = { postgres, mysql };

/**
 * Adds a value of a column's own type to a statement's parameters, and gives the SQL to compare one of
 * the column's operands with. Undefined, with nothing added, if the server has no such value.
 */
export function bindValue(
  dialect: Dialect,
  operand: Operand,
  value: Value,
  type: SqlType,
  parameters: Parameter[],
): string | undefined {
  const isText = typeof value === 'string';
  if (isText && operand.text === 'ascii' && /\P{ASCII}/u.test(value)) return undefined;
  const parameter =
    isText && operand.text === 'bytes' ? bytesOfDatum(value) : dialect.parameter(value, type);
  if (parameter === undefined) return undefined;
  const placeholder = dialect.placeholder(parameters.push(parameter));
  return operand.value.replace('?', () => placeholder);
}
