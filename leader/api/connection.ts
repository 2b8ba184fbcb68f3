import { RecordBatch } from 'apache-arrow';
import { typeName } from '../../shared/types/sql-type.ts';
import type { Connection } from '../client/connection.ts';
import { distinctNames } from '../client/rows.ts';
import { schemaOf } from '../flight/arrow-types.ts';
import type * as api from './declarations.ts';
import { parametersOf } from './parameters.ts';
import { rowsOf } from './rows.ts';

/** Shows of Shoal's own client only what the package promises. */
export function apiConnection(client: Connection, afterClose = async () => {}): api.Connection {
  async function query<T>(
    sql: string,
    parameters: readonly api.Parameter[] = [],
    { signal }: api.QueryOptions = {},
  ): Promise<api.Result<T>> {
    try {
      const result = await client.query(sql, parametersOf(parameters), signal);
      const names = distinctNames(result.columns.map(({ name }) => name));
      const columns = result.columns.map((column, at) => ({ ...column, name: names[at] }));
      const rows: T[] = [];
      for await (const batch of result.batches) {
        for (const row of rowsOf(batch, columns)) rows.push(row as T);
      }
      const { rowsAffected } = result;
      const profile = result.profile?.();
      return {
        columns: columns.map(({ name, type }) => ({ name, type: typeName(type) })),
        rows,
        ...(rowsAffected !== undefined && { rowsAffected }),
        ...(profile !== undefined && { profile }),
      };
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    }
  }

  async function* stream(
    sql: string,
    parameters: readonly api.Parameter[] = [],
    { signal }: api.QueryOptions = {},
  ): AsyncIterable<RecordBatch> {
    try {
      const { columns, batches } = await client.query(sql, parametersOf(parameters), signal);
      let isEmpty = true;
      for await (const batch of batches) {
        isEmpty = false;
        yield batch;
      }
      if (isEmpty && columns.length > 0) yield new RecordBatch(schemaOf(columns), undefined);
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    }
  }

  let closing: Promise<void> | undefined;
  function close(): Promise<void> {
    closing ??= client.close().finally(afterClose);
    return closing;
  }

  return { query, stream, close, [Symbol.asyncDispose]: close };
}
