// The servers that Shoal attaches, each with a client of the test's own.

import mysql from 'mysql2/promise';
import pg from 'pg';
import { startMariadb } from './mariadb-server.ts';
import { startPostgres } from './postgres-server.ts';

export interface Database {
  readonly type: 'postgres' | 'mysql';
  readonly port: number;
  /** Where a table with a bare name goes. */
  readonly schema: string;
  /** What to ATTACH. Another port may be a relay's. */
  url(port?: number): string;
  /** Runs statements on the server itself. The last one's rows come as the server's text. */
  run(sql: string): Promise<(string | null)[][]>;
  stop(): Promise<void>;
}

export async function startPostgresDatabase(): Promise<Database> {
  const { pgPort, stop } = await startPostgres();
  const url = (port = pgPort) => `postgres://admin@127.0.0.1:${port}/dev`;
  const client = new pg.Client({ connectionString: url(), types: { getTypeParser: () => String } });
  await client.connect();
  return {
    type: 'postgres',
    port: pgPort,
    schema: 'public',
    url,
    run: async (text) => [await client.query({ text, rowMode: 'array' })].flat().at(-1).rows,
    stop: () => client.end().finally(stop),
  };
}

export async function startMysqlDatabase(flags: readonly string[] = []): Promise<Database> {
  const server = await startMariadb(flags);
  const url = (port = server.port) => `mysql://admin@127.0.0.1:${port}/dev`;
  const client = await mysql.createConnection({
    uri: url(),
    multipleStatements: true,
    rowsAsArray: true,
    typeCast: (field) => field.string('utf8'),
  });
  return {
    type: 'mysql',
    port: server.port,
    schema: 'dev',
    url,
    async run(sql) {
      const [rows, fields] = await client.query(sql);
      const isSeveral = fields?.every((each) => each === undefined || Array.isArray(each));
      const last = isSeveral ? rows.at(-1) : rows;
      return Array.isArray(last) ? last : [];
    },
    stop: () => client.end().finally(server.stop),
  };
}
