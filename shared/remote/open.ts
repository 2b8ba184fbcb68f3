import type { Ask, Driver } from './driver.ts';
import { insertRows } from './insert-rows.ts';
import { readRows } from './read-rows.ts';
import type { RemoteAddress, RemoteConnection, RemoteType } from './remote.ts';
import { Session } from './session.ts';

const DRIVERS: Readonly<Record<RemoteType, () => Promise<{ driver: Driver }>>> = {
  postgres: () => import('./postgres/driver.ts'),
  mysql: () => import('./mysql/driver.ts'),
};

async function inCatalog<T>(session: Session, work: (ask: Ask) => Promise<T>): Promise<T> {
  await session.run((link) => link.begin('read'));
  const result = await work(async (sql, ...parameters) => {
    const rows: string[][] = [];
    await session.run((link) =>
      link.query(sql, parameters, (row) => rows.push(row.map((cell) => String(cell ?? '')))),
    );
    return rows;
  });
  await session.run((link) => link.commit());
  return result;
}

/** The signal ends the connection, and stops what the server is doing for it. */
export async function openRemote(
  address: RemoteAddress,
  signal?: AbortSignal,
): Promise<RemoteConnection> {
  const { driver } = await DRIVERS[address.type]();
  const session = new Session(driver, address, signal);
  await session.open();
  const names = async (sql: string, ...parameters: string[]) =>
    (await inCatalog(session, (ask) => ask(sql, ...parameters))).flat().sort();
  return {
    schemas: () => names(driver.schemasSql),
    tables: (schema) => names(driver.tablesSql, schema),
    describe: (schema, name) =>
      inCatalog(session, (ask) => driver.describe(ask, schema, name, address)),
    read: (sql, parameters, columns) => readRows(session, sql, parameters, columns),
    insert: (table, columns, batches) => insertRows(session, table, columns, batches),
    close: () => session.close(),
  };
}

export async function withRemote<T>(
  address: RemoteAddress,
  signal: AbortSignal | undefined,
  work: (connection: RemoteConnection) => Promise<T>,
): Promise<T> {
  const connection = await openRemote(address, signal);
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}
