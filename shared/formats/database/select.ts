import { OPAQUE, within } from '../../pruning/predicate.ts';
import { valueAt } from '../../pruning/sorted-values.ts';
import { DIALECTS } from '../../remote/dialects.ts';
import type { Parameter, RemoteColumn, RemoteType } from '../../remote/remote.ts';
import { isBytes } from '../../types/sql-type.ts';
import type { SortKey } from '../../vectors/vector.ts';
import type { Condition, RemoteRead } from './scan-spec.ts';
import { WhereClause } from './where-clause.ts';

export interface Select {
  readonly sql: string;
  readonly parameters: readonly Parameter[];
  /** How many of them are a join's keys, or their bounds. */
  readonly keys: number;
}

/** A query that gives at least the rows that are wanted. `keys` are tests that joins have added. */
export function selectFor(
  type: RemoteType,
  read: RemoteRead,
  keys: readonly Condition[] = [],
): Select {
  const { schema, table, columns, filter, first } = read;
  const dialect = DIALECTS[type];
  const order = first?.order.map((key) => orderBy(type, columns[key.column], key));
  const mayLimit = order !== undefined && !order.includes(undefined);

  const where = new WhereClause(dialect, columns, mayLimit);
  const filtered = where.write(filter);
  const values = where.parameters.length;
  const keyed = keys.map((test) => where.write(test) ?? where.write(rangeOf(test)));
  const tests = [filtered, ...keyed].filter((test) => test !== undefined);
  const clauses = [
    `SELECT ${columns.map(({ selected }) => selected).join(', ') || '1'}`,
    `FROM ${dialect.quoteName(schema)}.${dialect.quoteName(table)}`,
  ];
  if (tests.length > 0) clauses.push(`WHERE ${tests.join(' AND ')}`);
  // Rows that are dropped here would have taken the places of some that are wanted.
  if (first && mayLimit && where.isExact) {
    if (order.length > 0) clauses.push(`ORDER BY ${order.join(', ')}`);
    clauses.push(`LIMIT ${first.rows}`);
  }
  const { parameters } = where;
  return { sql: clauses.join(' '), parameters, keys: parameters.length - values };
}

/** For keys that are more than a statement can carry. */
function rangeOf(test: Condition): Condition {
  if (test.kind !== 'in') return OPAQUE;
  const { term, values } = test;
  return within(term.column, valueAt(values, 0), valueAt(values, values.length - 1));
}

/** Undefined if the server would sort otherwise. */
function orderBy(type: RemoteType, column: RemoteColumn, key: SortKey): string | undefined {
  // MySQL sorts by the first `max_sort_length` bytes alone.
  if (!column.exact || (type === 'mysql' && isBytes(column.type))) return undefined;
  const { sql } = column.exact;
  const term = key.descending ? `${sql} DESC` : sql;
  const putsNullsFirst = type === 'postgres' ? key.descending : !key.descending;
  if (!column.nullable || putsNullsFirst === key.nullsFirst) return term;
  return `${sql} IS NULL${key.nullsFirst ? ' DESC' : ''}, ${term}`;
}
