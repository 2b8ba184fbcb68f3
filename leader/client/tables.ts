import { type RecordBatch, RecordBatchReader } from 'apache-arrow';
import { flight } from '../../proto/generated/flight.js';
import { wrap } from '../flight/envelope.ts';
import type { Connection } from './connection.ts';

/** Names are exact. */
export interface TableFilter {
  readonly schema?: string;
  readonly name?: string;
  readonly types?: string[];
  readonly withColumns?: boolean;
}

export interface ListedTable {
  readonly schema: string;
  readonly name: string;
  readonly columns: readonly string[];
}

/** Unlike a query of the catalog, it needs no node and leaves the session's transaction alone. */
export async function listTables(
  connection: Connection,
  { schema, name, types, withColumns }: TableFilter,
  signal: AbortSignal,
): Promise<ListedTable[]> {
  const exactly = (text?: string) => text?.replace(/[\\%_]/g, '\\$&');
  const command = flight.CommandGetTables.encode({
    dbSchemaFilterPattern: exactly(schema),
    tableNameFilterPattern: exactly(name),
    tableTypes: types,
    includeSchema: withColumns,
  });
  const { batches } = await connection.fetch(wrap('CommandGetTables', command), signal);
  const all: RecordBatch[] = [];
  for await (const batch of batches) all.push(batch);
  return all
    .flatMap((batch) => batch.toArray())
    .map((row) => ({
      schema: row.db_schema_name,
      name: row.table_name,
      columns: withColumns ? columnsIn(row.table_schema) : [],
    }));
}

function columnsIn(framedSchema: Uint8Array): string[] {
  return RecordBatchReader.from(framedSchema)
    .open()
    .schema.fields.map(({ name }) => name);
}
