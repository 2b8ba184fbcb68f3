// Who may do what, with a real PostgreSQL as the oracle.

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from '../../harness/cluster.ts';
import { psql } from '../../harness/postgres-clients.ts';
import { startPostgres } from '../../harness/postgres-server.ts';

const ROUNDS = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);
const STATEMENTS_A_ROUND = 300;

let servers = [];
beforeAll(async () => {
  servers = await Promise.all([startCluster({ nodes: 1, slices: 1 }), startPostgres()]);
});
afterAll(() => Promise.all(servers.map((server) => server.stop())));

/** For each statement: its rows or tag, and its SQLSTATE. */
async function outcomes({ pgPort }, statements) {
  const input = statements
    .map((sql) => `${sql.replace(/^@/, 'SET SESSION AUTHORIZATION ')};\n\\echo :SQLSTATE ¶\n`)
    .join('');
  const { stdout } = await psql(pgPort, ['-At'], { input });
  const outputs = stdout.split(' ¶\n').slice(0, -1);
  expect(outputs).toHaveLength(statements.length);
  return outputs.map((output, at) => `${at} ${statements[at]} → ${output.replaceAll('\n', ' ')}`);
}

const onBoth = (statements) => Promise.all(servers.map((server) => outcomes(server, statements)));

test('a script of every kind of statement is allowed and refused alike', async () => {
  const script = readFileSync(`${import.meta.dirname}/privileges.sql`, 'utf8');
  const [ours, theirs] = await onBoth(script.split('\n').filter((line) => /^[^-]/.test(line)));
  expect(theirs.filter((line) => line.endsWith('42501')).length).toBeGreaterThan(50);
  expect(ours).toEqual(theirs);
});

function randomRound(seed) {
  const [roles, schemas] = ['abcd', 'xy'].map((all) => [...all].map((it) => `${it}${seed}`));
  const tables = schemas.flatMap((schema) => [`${schema}.t`, `${schema}.u`]);
  const choices = {
    role: roles,
    grantee: [...roles, 'PUBLIC'],
    schema: schemas,
    table: tables,
    rights: ['SELECT', 'SELECT, DELETE', 'TRUNCATE', 'ALL'],
    whole: ['DELETE', 'TRUNCATE', 'DELETE, TRUNCATE'],
    use: ['USAGE', 'CREATE', 'ALL'],
    option: ['', 'WITH GRANT OPTION'],
    only: ['', 'GRANT OPTION FOR'],
    cascade: ['', 'CASCADE'],
    admin: ['', 'WITH ADMIN OPTION'],
    in: ['', ...schemas.map((schema) => `IN SCHEMA ${schema}`)],
  };
  const forms = [
    '@admin',
    '@admin',
    '@:role',
    'GRANT :rights ON :table TO :grantee :option',
    'GRANT :rights ON :table TO :role WITH GRANT OPTION',
    'GRANT :rights ON ALL TABLES IN SCHEMA :schema TO :grantee',
    // PostgreSQL also revokes SELECT from each column, which has a check of its own.
    'REVOKE :only :whole ON :table FROM :grantee :cascade',
    'GRANT :use ON SCHEMA :schema TO :grantee :option',
    'REVOKE :only :use ON SCHEMA :schema FROM :grantee :cascade',
    'GRANT :role TO :role :admin',
    'REVOKE :role FROM :role',
    'ALTER ROLE :role NOINHERIT',
    'ALTER ROLE :role INHERIT',
    'ALTER DEFAULT PRIVILEGES FOR ROLE :role :in GRANT :rights ON TABLES TO :grantee :option',
    'ALTER DEFAULT PRIVILEGES :in REVOKE :only :rights ON TABLES FROM :grantee',
    'ALTER TABLE :table OWNER TO :role',
    'ALTER SCHEMA :schema OWNER TO :role',
    'CREATE TABLE IF NOT EXISTS :table (k INT)',
    'CREATE TABLE IF NOT EXISTS :table (k INT)',
    'DROP TABLE :table',
    'SELECT k FROM :table',
    'DELETE FROM :table',
    `SELECT has_table_privilege(':role', c.oid, 'select with grant option')
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname || '.' || relname = ':table'`,
  ];
  const picks = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: STATEMENTS_A_ROUND * 8 });
  const pick = (list) => list[picks.pop() % list.length];
  return [
    ...roles.map((role) => `CREATE ROLE ${role}`),
    ...schemas.map((it) => `CREATE SCHEMA ${it}; GRANT USAGE ON SCHEMA ${it} TO PUBLIC`),
    ...tables.map((table) => `CREATE TABLE ${table} (k INT)`),
    ...Array.from({ length: STATEMENTS_A_ROUND }, () =>
      pick(forms).replace(/:(\w+)/g, (_, kind) => pick(choices[kind])),
    ),
    '@admin',
    `SELECT table_schema, table_name, grantor, grantee, privilege_type, is_grantable
      FROM information_schema.table_privileges WHERE table_schema IN ('${schemas.join("', '")}')
      ORDER BY 1, 2, 3, 4, 5`,
  ];
}

test.each(Array.from({ length: ROUNDS }, (_, at) => at + 1))(
  'random grants leave the same privileges (seed %i)',
  async (seed) => {
    // Where a statement has two faults, either may be found first.
    const blurred = (lines) => lines.map((line) => line.replace(/→ (?!00000)\w{5}$/, '→ refused'));
    const [ours, theirs] = (await onBoth(randomRound(seed))).map(blurred);
    expect(ours).toEqual(theirs);
  },
);
