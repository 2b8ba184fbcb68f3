// Rows go out as INSERTs of many bound rows. Unlike COPY, those obey views, rules and row security.

import { quoted } from '../errors/data-errors.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import { formatDatum } from '../types/format.ts';
import { parseInterval } from '../types/parse-interval.ts';
import { readDatum } from '../vectors/datums.ts';
import type { Batch, Vector } from '../vectors/vector.ts';
import { DIALECTS } from './dialects.ts';
import { columnError, remoteError } from './errors.ts';
import { placesOf } from './places.ts';
import { bytesOfCell } from './read-rows.ts';
import type {
  Dialect,
  Parameter,
  RemoteAddress,
  RemoteColumn,
  RemoteTable,
  RemoteWritten,
} from './remote.ts';
import type { Session } from './session.ts';

const STATEMENT_VALUES = 4096;
/** In characters, of up to three bytes each. MySQL's packets may be limited to 4 MiB. */
const STATEMENT_BYTES = 2 ** 19;

function insertSql(
  dialect: Dialect,
  table: RemoteTable,
  columns: readonly RemoteColumn[],
  rows: number,
): string {
  const { quoteName } = dialect;
  let position = 0;
  const value = ({ writtenWith = '?' }: RemoteColumn) =>
    writtenWith.replace('?', () => dialect.placeholder(++position));
  // Rows of nothing but defaults must still name a column.
  const values = Array.from({ length: rows }, () => `(${columns.map(value).join() || 'DEFAULT'})`);
  const named = columns.length > 0 ? columns : table.columns.slice(0, 1);
  const names = named.map(({ name }) => quoteName(name));
  const target = `${quoteName(table.schema)}.${quoteName(table.name)}`;
  return `INSERT INTO ${target} (${names.join()}) VALUES ${values.join()}`;
}

function toParameter(
  dialect: Dialect,
  column: RemoteColumn,
  vector: Vector,
  row: number,
): Parameter {
  let type = column.writtenAs;
  let value = readDatum(vector, row, type);
  if (value === null) return null;
  if (typeof value === 'string' && column.type.kind === 'interval') {
    [value, type] = [parseInterval(value), column.type];
  }
  const parameter = dialect.parameter(value, type);
  if (parameter === undefined) {
    const message = `the server cannot hold ${quoted(formatDatum(value, type).replaceAll('\0', '\\0'))}`;
    throw new ShoalError('dataException', message);
  }
  if (column.places === undefined) return parameter;
  const text = typeof parameter === 'string' ? parameter : formatDatum(value, type);
  if ((column.places >= 0 && !/[.e]/i.test(text)) || placesOf(text) <= column.places)
    return parameter;
  const hint = 'Round it in the query, as with round or date_trunc.';
  throw new ShoalError('dataException', `the server would round ${quoted(text)}`, { hint });
}

/** The values of each statement, row after row. */
async function* cutStatements(
  address: RemoteAddress,
  columns: readonly RemoteColumn[],
  batches: AsyncIterable<Batch> | Iterable<Batch>,
): AsyncGenerator<{ parameters: Parameter[]; rows: number; bytes: number; convertMs: number }> {
  const dialect = DIALECTS[address.type];
  const empty = () => ({ parameters: [] as Parameter[], rows: 0, bytes: 0, convertMs: 0 });
  let next = empty();
  for await (const batch of batches) {
    let since = performance.now();
    for (let row = 0; row < batch.rows; row++) {
      for (let at = 0; at < columns.length; at++) {
        try {
          const parameter = toParameter(dialect, columns[at], batch.columns[at], row);
          next.parameters.push(parameter);
          next.bytes += bytesOfCell(parameter);
        } catch (error) {
          throw error instanceof ShoalError ? columnError(address, columns[at], error) : error;
        }
      }
      const values = Math.max(++next.rows, next.parameters.length);
      if (values < STATEMENT_VALUES && next.bytes < STATEMENT_BYTES) continue;
      next.convertMs += performance.now() - since;
      yield next;
      [next, since] = [empty(), performance.now()];
    }
    next.convertMs += performance.now() - since;
  }
  if (next.rows > 0) yield next;
}

export async function insertRows(
  session: Session,
  table: RemoteTable,
  columns: readonly RemoteColumn[],
  batches: AsyncIterable<Batch> | Iterable<Batch>,
): Promise<RemoteWritten> {
  const { address } = session;
  const written = { rows: 0, bytes: 0, statements: 0, convertMs: 0, sendMs: 0 };
  const timed = async (sending: Promise<void>) => {
    const start = performance.now();
    await sending;
    written.sendMs += performance.now() - start;
  };
  try {
    if (table.unwritable) {
      const message = `cannot insert into "${table.name}": ${table.unwritable}`;
      throw remoteError(address, 'featureNotSupported', message);
    }
    let last = { rows: 0, sql: '' };
    // The next statement's values are made while the server works on this one's.
    let running = Promise.resolve();
    for await (const statement of cutStatements(address, columns, batches)) {
      const { parameters, rows, bytes, convertMs } = statement;
      // No sooner, since many servers end a transaction that idles while the query does its work.
      if (written.statements === 0) await session.run((link) => link.begin('write'));
      if (rows !== last.rows)
        last = { rows, sql: insertSql(DIALECTS[address.type], table, columns, rows) };
      await timed(session.wait(running));
      running = session.start((link) => link.write(last.sql, parameters));
      written.rows += rows;
      written.bytes += bytes;
      written.convertMs += convertMs;
      written.statements++;
    }
    await timed(session.wait(running));
    if (written.statements > 0) await timed(session.commitWrites());
    return written;
  } catch (error) {
    // The server rolls back the transaction of a connection that ends.
    await session.close();
    throw error;
  }
}
