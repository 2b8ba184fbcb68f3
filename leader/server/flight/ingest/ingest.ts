// Bulk ingest is COPY FROM STDIN, after whatever DDL its options call for, in one transaction.

import type { flight } from '../../../../proto/generated/flight.js';
import { ShoalError } from '../../../../shared/errors/shoal-error.ts';
import { type SqlType, typeName } from '../../../../shared/types/sql-type.ts';
import {
  DATABASE,
  INFORMATION_SCHEMA,
  SYSTEM_SCHEMA,
  TEMPORARY_SCHEMA,
} from '../../../catalog/objects.ts';
import type { Names } from '../../../session/names.ts';
import type { Session } from '../../../session/session.ts';
import { withoutCaret } from '../../../sql/errors.ts';
import { atomically } from '../transactions.ts';
import { IncomingRows } from './incoming-rows.ts';
import { parquetOf } from './to-parquet.ts';

type Command = flight.CommandStatementIngest;

/** By their numbers in the standard. To leave one unspecified is to fail when it would matter. */
const IF_MISSING = { create: 1 };
const IF_EXISTS = { append: 2, replace: 3 };

const BUILT_IN = [TEMPORARY_SCHEMA, SYSTEM_SCHEMA, INFORMATION_SCHEMA];

/** Gives how many rows it loaded. */
export async function ingest(
  outer: Session,
  command: Command,
  messages: AsyncIterable<flight.FlightData>,
  signal: AbortSignal,
): Promise<number> {
  checkCommand(command);
  const rows = await IncomingRows.open(messages);
  return atomically(outer, signal, async (session) => {
    const target = await session.inspect(async ({ names }) => targetOf(command, names), signal);
    for (const sql of definitions(command, target, rows)) await session.execute(sql, [], signal);
    const columns = rows.columns.map(({ name }) => quoted(name)).join(', ');
    const copy = `COPY ${target.sql} (${columns}) FROM STDIN (FORMAT parquet)`;
    const client = { copyInput: () => parquetOf(rows) };
    return (await session.execute(copy, [], signal, client)).rowsAffected ?? 0;
  }).catch((error) => {
    // The client never saw the SQL that the caret points into.
    if (!(error instanceof ShoalError)) throw error;
    throw ShoalError.fromData({ ...error.toData(), message: withoutCaret(error.message) });
  });
}

function checkCommand({ table, schema, catalog, temporary, options }: Command): void {
  if (catalog && catalog !== DATABASE) {
    const hint = `The only one is "${DATABASE}".`;
    throw new ShoalError('invalidCatalogName', `catalog "${catalog}" does not exist`, { hint });
  }
  const refusal = (message: string) => new ShoalError('invalidParameterValue', message);
  if (table === '') throw refusal('bulk ingest needs the name of a table');
  if (temporary && schema && schema !== TEMPORARY_SCHEMA) {
    throw refusal(`a temporary table cannot be in schema "${schema}"`);
  }
  const [option] = Object.keys(options);
  if (option !== undefined) throw refusal(`bulk ingest has no option "${option}"`);
}

interface Target {
  readonly sql: string;
  readonly exists: boolean;
}

/** Unlike in SQL, a bare name means a temporary table only if the command says so. */
function targetOf({ table, schema, temporary }: Command, names: Names): Target {
  const named = temporary ? TEMPORARY_SCHEMA : schema;
  const places = named ? [named] : names.visibleSchemas().filter((it) => !BUILT_IN.includes(it));
  if (places.length === 0) {
    throw new ShoalError('invalidSchemaName', 'no schema on the search path exists');
  }
  const name = (text: string) => ({ text, offset: 0 });
  const place = places.find((it) => names.find({ schema: name(it), name: name(table), offset: 0 }));
  return { sql: `${quoted(place ?? places[0])}.${quoted(table)}`, exists: place !== undefined };
}

/** The statements to run first. A table that is missing, and is to stay so, fails the COPY. */
function definitions(command: Command, target: Target, { columns }: IncomingRows): string[] {
  const { ifNotExist, ifExists } = command.tableDefinitionOptions ?? {};
  const declared = columns.map(
    ({ name, type, required }) => `${quoted(name)} ${spelled(type)}${required ? ' NOT NULL' : ''}`,
  );
  const create = `CREATE TABLE ${target.sql} (${declared.join(', ')})`;
  if (!target.exists) return ifNotExist === IF_MISSING.create ? [create] : [];
  if (ifExists === IF_EXISTS.append) return [];
  if (ifExists === IF_EXISTS.replace) return [`DROP TABLE ${target.sql}`, create];
  throw new ShoalError('duplicateTable', `table "${command.table}" already exists`);
}

function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** As `typeName`, but a struct's fields keep their case and may be reserved words. */
function spelled(type: SqlType): string {
  if (type.kind === 'list') return `${spelled(type.element)}[]`;
  if (type.kind === 'map') return `MAP(${spelled(type.key)}, ${spelled(type.value)})`;
  if (type.kind !== 'struct') return typeName(type);
  return `STRUCT(${type.fields.map((it) => `${quoted(it.name)} ${spelled(it.type)}`).join(', ')})`;
}
