// Each client lists tables, runs a query with parameters, reads and sends every type, meets an
// error and goes on. It must see just what it sees of PostgreSQL.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, test } from 'vitest';
import { clientsPython, JDBC_JAR, psql, runClient } from '../../harness/postgres-clients.ts';
import { tempDir } from '../../harness/temp.ts';
import { useServers } from './servers.ts';

const { ports, onBoth } = useServers();
const program = (name: string) => join(import.meta.dirname, 'drivers', name);

function expectWholeRun(output: string) {
  expect(output).toMatch(
    /tables.*every_type.*twin.*picked \D*1\D+2\D*\n.*9007199254740993.*error 22012.*went on\n$/s,
  );
}

test('psql', async () => {
  const { stdout, stderr, file } = await onBoth(async (port) => {
    const cwd = tempDir();
    const input = String.raw`
      \dt
      \set least 9007199254740992
      PREPARE picked (bigint) AS SELECT id FROM every_type WHERE big > $1 ORDER BY id;
      EXECUTE picked (:least);
      SELECT * FROM every_type ORDER BY id;
      SELECT nothing FROM every_type;
      BEGIN;
      \copy (SELECT * FROM every_type ORDER BY id) TO 'rows.csv' CSV HEADER
      \copy twin FROM 'rows.csv' CSV HEADER
      SELECT * FROM twin ORDER BY id;
      ROLLBACK;`;
    const ran = await psql(port, [], { input, cwd });
    return { ...ran, file: readFileSync(join(cwd, 'rows.csv'), 'utf8') };
  });
  expect(stdout).toMatch(
    /public \| every_type \| table \| admin.*9007199254740993.*COPY 4.*ROLLBACK/s,
  );
  expect(stderr).toMatch(
    /^ERROR: {2}column "nothing" does not exist\nLINE 1: SELECT nothing FROM every_type;\n {15}\^\n$/,
  );
  expect(file).toContain('23:59:59.999999999');
});

test('node-postgres', async () => {
  const seen = await onBoth(async (port) => {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'admin', database: 'dev' });
    await client.connect();
    const rows = async (text: string, values?: unknown[]) =>
      (await client.query({ text, values, rowMode: 'array' })).rows;
    const tables = await rows(
      'SELECT table_name FROM information_schema.tables WHERE table_schema = $1 ORDER BY 1',
      ['public'],
    );
    const picked = await rows(
      'SELECT id FROM every_type WHERE big > $1 AND id = ANY($2) ORDER BY id',
      [2n ** 53n, [0, 1, 2]],
    );
    const all = await rows('SELECT * FROM every_type ORDER BY id');
    await client.query('BEGIN');
    for (const row of all) {
      // It would send a list of lists as an array.
      const values = row.with(-1, row.at(-1) && JSON.stringify(row.at(-1)));
      await rows(
        `INSERT INTO twin VALUES (${row.map((_, at) => `$${at + 1}`).join(', ')})`,
        values,
      );
    }
    const sentBack = await rows('SELECT * FROM twin ORDER BY id');
    const code = await rows('SELECT 1 / (id - $1) FROM every_type', [1]).catch(
      (error) => error.code,
    );
    await client.query('ROLLBACK');
    const after = await rows('SELECT count(*) FROM twin');
    await client.end();
    return { tables, picked, all, sentBack, code, after };
  });
  expect(seen).toMatchObject({
    tables: [['every_type'], ['twin']],
    picked: [[1], [2]],
    code: '22012',
    after: [['0']],
  });
  expect(seen.sentBack[1]).toContain('9007199254740993');
});

test.each(['psycopg', 'odbc'])('%s', async (driver) => {
  const command = [clientsPython(), program(`with_${driver}.py`)];
  const { stdout, stderr } = await onBoth((port) => runClient(port, command));
  expect(stderr).toBe('');
  expectWholeRun(stdout);
});

test('JDBC', async () => {
  // One run serves both, since most of its time goes to compiling.
  const java = ['java', '-XX:TieredStopAtLevel=1', '-Duser.timezone=UTC', '-cp', JDBC_JAR];
  const { stdout, stderr } = await runClient(0, [
    ...java,
    program('WithJdbc.java'),
    `${ports.postgres}`,
    `${ports.shoal}`,
  ]);
  expect(stderr).toBe('');
  const [wanted, found] = stdout.split(/(?<=went on\n)/);
  expect(found).toBe(wanted);
  expectWholeRun(found);
});
