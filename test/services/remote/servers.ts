import { chmodSync, chownSync, copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { parseAddress } from '../../../shared/remote/address.ts';
import { withRemote } from '../../../shared/remote/open.ts';
import type { RemoteConnection } from '../../../shared/remote/remote.ts';
import { makeCertificates } from '../../harness/certificates.ts';
import {
  type Database,
  startMysqlDatabase,
  startPostgresDatabase,
} from '../../harness/databases.ts';
import { tempDir } from '../../harness/temp.ts';

export const PASSWORD = 'p@ss/w#rd?:1';

export type Server = Database & { readonly ca: string };

/** Its certificate names only 127.0.0.1, `ann` needs a password, and new sessions get odd defaults. */
export async function startServer(type: Database['type']): Promise<Server> {
  const certificate = makeCertificates(tempDir(), 'IP:127.0.0.1');
  const start = type === 'postgres' ? startPostgres : startMysql;
  return { ...(await start(certificate)), ca: certificate.ca };
}

async function startPostgres({ cert, key }) {
  const server = await startPostgresDatabase();
  const [[folder, rules]] = await server.run(
    "SELECT current_setting('data_directory'), current_setting('hba_file')",
  );
  const { uid, gid } = statSync(folder);
  for (const [name, file] of Object.entries({ cert, key })) {
    copyFileSync(file, `${folder}/${name}`);
    chownSync(`${folder}/${name}`, uid, gid);
    chmodSync(`${folder}/${name}`, 0o600);
    await server.run(`ALTER SYSTEM SET ssl_${name}_file = '${name}'`);
  }
  await server.run('ALTER SYSTEM SET ssl = on');
  writeFileSync(rules, `host all ann all scram-sha-256\n${readFileSync(rules)}`);
  const defaults = [
    "DateStyle = 'SQL, DMY'",
    "IntervalStyle = 'sql_standard'",
    "TimeZone = 'America/New_York'",
    'extra_float_digits = -5',
    "bytea_output = 'escape'",
    "client_encoding = 'LATIN1'",
    'array_nulls = off',
  ];
  await server.run(`
    CREATE ROLE ann LOGIN PASSWORD '${PASSWORD}';
    ${defaults.map((setting) => `ALTER ROLE admin SET ${setting};`).join('\n')}
    SELECT pg_reload_conf()`);
  return server;
}

async function startMysql({ cert, key }) {
  const server = await startMysqlDatabase([`--ssl-cert=${cert}`, `--ssl-key=${key}`]);
  await server.run(`
    CREATE USER ann IDENTIFIED BY '${PASSWORD}';
    GRANT SELECT ON dev.* TO ann;
    SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES';
    SET GLOBAL time_zone = '-05:00', GLOBAL sql_select_limit = 1, GLOBAL sql_notes = 0,
      GLOBAL sql_mode = 'ANSI,PAD_CHAR_TO_FULL_LENGTH,EMPTY_STRING_IS_NULL',
      GLOBAL init_connect = 'SET NAMES latin1'`);
  return server;
}

export function connected<T>(
  { type, url }: Server,
  work: (connection: RemoteConnection) => Promise<T>,
  { target = url(), signal = undefined as AbortSignal | undefined } = {},
): Promise<T> {
  return withRemote(parseAddress(type, target, {}, 'crm'), signal, work);
}
