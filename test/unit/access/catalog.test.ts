// Roles and grants in the catalog log: spellings, conflicts and formats.

import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { permissionsOf } from '../../../leader/access/permissions.ts';
import { viewOf } from '../../../leader/catalog/catalog-view.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';
import { openWarehouse } from '../../harness/warehouse.ts';

function runner(warehouse) {
  const session = warehouse.openSession();
  return async (script) => {
    for (const sql of script.split(';'))
      await session.execute(sql, [], new AbortController().signal);
  };
}

test("Redshift's spellings", async () => {
  const warehouse = await openWarehouse();
  await runner(warehouse)(`
    CREATE GROUP g; CREATE ROLE r; CREATE ROLE inner_r; CREATE TABLE t (k INT);
    CREATE USER u WITH PASSWORD DISABLE NOCREATEDB NOCREATEUSER SYSLOG ACCESS RESTRICTED
      IN GROUP g VALID UNTIL 'infinity' CONNECTION LIMIT UNLIMITED;
    GRANT ROLE inner_r TO ROLE r; GRANT ROLE r TO u WITH ADMIN OPTION; REVOKE ROLE r FROM u;
    GRANT SELECT ON TABLE t TO GROUP g, ROLE r; REVOKE SELECT ON t FROM GROUP g RESTRICT;
    ALTER GROUP g RENAME TO h; ALTER GROUP h DROP USER u; DROP GROUP h; DROP ROLE inner_r FORCE`);
  const catalog = viewOf(warehouse.services.database.log.known);
  const [r, u] = catalog.all('role');
  expect([r, u]).toMatchObject([
    { name: 'r', memberOf: [] },
    { name: 'u', canLogin: true, memberOf: [] },
  ]);
  const { grants } = permissionsOf(catalog, catalog.relation('public', 't'));
  expect(grants.filter(({ grantee }) => grantee !== 'admin')).toMatchObject([
    { grantee: r.id, privilege: 'select' },
  ]);
});

test.each([
  ['GRANT SELECT ON t TO a', 'GRANT SELECT ON t TO b'],
  ['GRANT SELECT ON t TO a', 'DROP ROLE a'],
  ['DROP ROLE a', 'GRANT SELECT ON t TO a'],
  ['DROP ROLE a', 'GRANT a TO b'],
  ['CREATE ROLE c', 'CREATE ROLE c'],
  ["ALTER USER admin PASSWORD 'x'", 'ALTER USER admin NOCREATEDB'],
])('%s fails if %s commits first', async (slow, quick) => {
  const warehouse = await openWarehouse();
  const [first, second] = [runner(warehouse), runner(warehouse)];
  await first(`CREATE ROLE a; CREATE ROLE b; CREATE TABLE t (k INT); BEGIN; ${slow}`);
  await second(quick);
  expect((await failureOf(first('COMMIT'))).sqlState).toBe('40001');
});

test('a GRANT does not conflict with a writer', async () => {
  const warehouse = await openWarehouse();
  const [writer, other] = [runner(warehouse), runner(warehouse)];
  await writer('CREATE TABLE t (k INT); BEGIN; TRUNCATE t');
  await other('GRANT SELECT ON t TO PUBLIC');
  await expect(writer('COMMIT')).resolves.toBeUndefined();
});

test('only the entries that hold roles or permissions are in format 2', async () => {
  const root = tempDir();
  await runner(await openWarehouse({ root }))(`CREATE SCHEMA s AUTHORIZATION anyone;
    CREATE TABLE s.t (k INT); ALTER TABLE s.t OWNER TO anyone; CREATE USER u; GRANT SELECT ON s.t TO u`);
  const entries = readdirSync(`${root}/catalog/log`).map((name) =>
    JSON.parse(readFileSync(`${root}/catalog/log/${name}`, 'utf8')),
  );
  expect(entries.map(({ formatVersion }) => formatVersion)).toEqual([1, 1, 1, 2, 2]);
});

test('any name is the administrator until it has a password, unless a user has that name', async () => {
  const warehouse = await openWarehouse();
  const run = runner(warehouse);
  const logIn = async (user, password = '') =>
    (await (await warehouse.logins.attempt(user)).withPassword(password)).user;
  await run("CREATE USER bare; CREATE USER ann PASSWORD 'a'");
  expect([await logIn('anyone', 'x'), await logIn('bare'), await logIn('ann', 'a')]).toEqual([
    'admin',
    'bare',
    'ann',
  ]);
  await expect(logIn('ann')).rejects.toThrow('password authentication failed');

  await run("ALTER USER admin PASSWORD 'p'");
  expect(await logIn('admin', 'p')).toBe('admin');
  for (const user of ['anyone', 'bare', 'admin'])
    await expect(logIn(user)).rejects.toThrow('failed');
  expect(() => warehouse.logins.anonymous()).toThrow('needs a user name');
  await expect(run('CREATE SCHEMA AUTHORIZATION anyone')).rejects.toThrow('does not exist');
});
