// PostgreSQL's own clients, as programs that are pointed at a port on loopback.

import { spawn } from 'node:child_process';
import { type CommandOptions, outcomeOf } from './cli.ts';
import { condaPython } from './conda.ts';

export const JDBC_JAR = '/usr/share/java/postgresql.jar';

/** The program finds the server through libpq's variables; the developer's own do not reach it. */
export async function runClient(
  port: number,
  [program, ...args]: readonly string[],
  { input, env, cwd }: CommandOptions = {},
) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('PG'));
  const server = { PGHOST: '127.0.0.1', PGPORT: `${port}`, PGUSER: 'admin', PGDATABASE: 'dev' };
  const child = spawn(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...server, LC_ALL: 'C.UTF-8', ...env },
  });
  child.stdin.on('error', () => {}).end(input);
  return outcomeOf(child);
}

export function psql(port: number, args: readonly string[], options?: CommandOptions) {
  return runClient(port, ['psql', '--no-psqlrc', '--no-password', ...args], options);
}

/** A Python with psycopg, psycopg2, pyodbc, pandas and SQLAlchemy. */
export function clientsPython(): string {
  const packages = ['psycopg', 'psycopg2', 'pyodbc', 'pandas', 'sqlalchemy'];
  return condaPython('clients', packages, 'SHOAL_CLIENTS_PYTHON');
}
