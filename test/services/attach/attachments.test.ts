// ATTACH, names, secrets and grants, against a real PostgreSQL.

import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Database, startPostgresDatabase } from '../../harness/databases.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';
import { openWarehouse } from '../../harness/warehouse.ts';

const PASSWORD = 'hunter2';
const data = tempDir();
let cluster: TestCluster;
let crm: Database;
let login: string;

const rows = async (sql, parameters?) =>
  (await cluster.rows(sql, parameters)).map((row) => row.join('|'));
const failure = (sql) => failureOf(cluster.rows(sql));
const stateOf = async (sql) => (await failure(sql)).sqlState;
async function run(script) {
  for (const sql of script.split(';')) await cluster.rows(sql);
}

function runner(warehouse) {
  const session = warehouse.openSession();
  return async (script) => {
    const results = [];
    for (const sql of script.split(';'))
      results.push(await session.execute(sql, [], new AbortController().signal));
    return results.at(-1);
  };
}

const logOf = (root) =>
  readdirSync(`${root}/catalog/log`).map((name) =>
    readFileSync(`${root}/catalog/log/${name}`, 'utf8'),
  );

beforeAll(async () => {
  [cluster, crm] = await Promise.all([
    startCluster({ nodes: 1, slices: 2, args: ['--data', data] }),
    startPostgresDatabase(),
  ]);
  login = `TYPE postgres, HOST '127.0.0.1', PORT ${crm.port}, DATABASE 'dev', USER 'admin'`;
  await crm.run(`CREATE TABLE t (k INT NOT NULL, v VARCHAR(5)); INSERT INTO t VALUES (1, 'a'), (2, 'b');
    CREATE SCHEMA "default"; CREATE TABLE "default"."People" (k INT); INSERT INTO "default"."People" VALUES (7)`);
  await run(`ATTACH DATABASE '${crm.url()}' AS crm (TYPE postgres);
    CREATE TABLE t (k INT); INSERT INTO t VALUES (2), (3)`);
});
afterAll(() => Promise.all([cluster?.stop(), crm?.stop()]));

describe('names', () => {
  test.each([
    ['FROM crm.public.t ORDER BY k', ['1|a', '2|b']],
    ['SELECT crm.public.t.v, public.t.k, t.k FROM crm.public.t WHERE k = 1', ['a|1|1']],
    ['SELECT crm.t.v, crm.t.* FROM CRM.T WHERE k = 1', ['a|1|a']],
    ['SELECT crm.default.people.k FROM crm.default.people', ['7']],
    ['SELECT crm.public.t.* FROM crm.public.t JOIN t ON crm.public.t.k = dev.public.t.k', ['2|b']],
    ['WITH t AS (SELECT 9) SELECT count(*) FROM crm.t', ['2']],
    ['DESCRIBE crm.public.t', ['k|INTEGER|NO|||', expect.stringMatching(/^v\|VARCHAR.*\|YES/)]],
    ['SHOW DATABASES', ['crm', 'dev']],
    ['SHOW SCHEMAS', ['dev|public']],
    ['SHOW SCHEMAS FROM DATABASE crm', ['crm|default', 'crm|public']],
    ['SHOW TABLES FROM crm.default', ['People']],
    ['SHOW TABLES FROM crm', ['t']],
  ])('%s', async (sql, expected) => expect(await rows(sql)).toEqual(expected));

  test.each([
    ['FROM crn.public.t', '3D000', 'Did you mean "crm"'],
    ['FROM crm.default.peeple', '42P01', 'Did you mean "People"'],
    ['FROM crm.nowhere.t', '42P01', 'no schema "crm.nowhere"'],
    ['FROM dev.crm.t', '42P01', 'crm.t'],
    ['SELECT dev.public.t.k FROM crm.public.t', '42P01', 'in FROM'],
    ['SELECT t.k FROM crm.public.t, dev.public.t', '42702', 'ambiguous'],
    ['SHOW TABLES FROM crm.nowhere', '3F000', 'crm.nowhere'],
    ['FROM crm.t AT (TIMESTAMP => now())', '0A000', 'AT'],
    ["ATTACH '' AS crm (TYPE postgres)", '42P04', 'OR REPLACE'],
    ["ATTACH '' AS dev (TYPE postgres)", '42939', 'own name'],
    ["ATTACH 'file.db' AS x", '22023', 'TYPE is missing'],
    ["ATTACH '' AS x (TYPE bigquery)", '22023', 'iceberg or postgres or mysql'],
    ["ATTACH '' AS x (TYPE postgres, READONLY)", '22023', 'READ_ONLY'],
    ['DETACH x', '3D000', '"x"'],
    ['DETACH dev', '42809', 'cannot be detached'],
    ['GRANT CONNECT ON DATABASE crm TO PUBLIC', '0LP01', 'SELECT, INSERT, CREATE'],
    ['GRANT SELECT ON DATABASE dev TO PUBLIC', '0LP01', 'CONNECT'],
  ])('%s fails with %s', async (sql, sqlState, text) => {
    expect(await failure(sql)).toEqual({ sqlState, text: expect.stringContaining(text) });
  });

  test.each([
    'UPDATE crm.public.t SET k = 0',
    'DELETE FROM crm.t',
    'MERGE INTO crm.public.t USING (SELECT 2 AS j) s ON k = j WHEN MATCHED THEN DELETE',
    'TRUNCATE crm.public.t',
    'ALTER TABLE crm.public.t ADD j INT',
    'VACUUM crm.public.t',
    'ANALYZE crm.public.t',
    'GRANT SELECT ON crm.public.t TO PUBLIC',
    'GRANT USAGE ON SCHEMA crm.public TO PUBLIC',
    'GRANT SELECT ON ALL TABLES IN SCHEMA crm.public TO PUBLIC',
    "COMMENT ON SCHEMA crm.public IS 'x'",
    "COMMENT ON COLUMN crm.public.t.k IS 'x'",
    "COPY crm.public.t FROM 'nothing.csv'",
    'CREATE INDEX ON crm.public.t (k)',
    'CREATE VIEW crm.public.w AS SELECT 1',
    'CREATE TABLE crm.public.u (k INT)',
    'CREATE SCHEMA crm.s',
    'DROP TABLE crm.public.t',
    'DROP TABLE t, crm.public.t',
    'DROP VIEW IF EXISTS crm.public.t',
    'DROP SCHEMA crm.public CASCADE',
  ])("%s is refused, and spares the warehouse's table of that name", async (sql) => {
    expect(await failure(sql)).toEqual({
      sqlState: '0A000',
      text: expect.stringContaining('attached'),
    });
    expect(await rows('FROM t ORDER BY k')).toEqual(['2', '3']);
  });

  test('an attached table feeds tables, files and prepared statements', async () => {
    const file = `${tempDir()}/t.csv`;
    await run(`CREATE TABLE mine AS FROM crm.t; COPY crm.public.t TO '${file}' (HEADER false);
      PREPARE one AS SELECT v FROM crm.t WHERE k = $1`);
    expect(await rows('FROM mine ORDER BY k')).toEqual(['1|a', '2|b']);
    expect(readFileSync(file, 'utf8')).toBe('1,a\n2,b\n');
    expect(await rows('EXECUTE one(2)')).toEqual(['b']);
  });

  test("a statement's parameters are pushed down, each time with their own values", async () => {
    const sql = 'SELECT v FROM crm.t WHERE k = $1';
    const [one, two] = [[{ value: '1' }], [{ value: '2' }]];
    expect([await rows(sql, one), await rows(sql, two)]).toEqual([['a'], ['b']]);
    expect((await rows(`EXPLAIN ANALYZE ${sql}`, two)).join()).toContain('rows fetched: 1,');
  });

  test('a table can be made LIKE an attached one', async () => {
    await run('CREATE TABLE alike (LIKE crm.public.t); INSERT INTO alike FROM crm.t');
    expect(await rows('FROM alike ORDER BY k')).toEqual(['1|a', '2|b']);
    expect(await stateOf('INSERT INTO alike VALUES (NULL, NULL)')).toBe('23502');
  });

  test("a query that is run again sees the source's new rows and columns", async () => {
    await crm.run('CREATE TABLE grows AS SELECT 1 AS k');
    expect(await rows('FROM crm.grows ORDER BY k')).toEqual(['1']);
    await crm.run("ALTER TABLE grows ADD v TEXT DEFAULT 'x'; INSERT INTO grows VALUES (100000)");
    expect(await rows('FROM crm.grows ORDER BY k')).toEqual(['1|x', '100000|x']);
  });

  test('a schema hides an attachment of its name, but not from an earlier view', async () => {
    await run(`ATTACH '${crm.url()}' AS twin; CREATE VIEW early AS SELECT max(k) FROM twin.t;
      CREATE SCHEMA twin; CREATE TABLE twin.t AS SELECT 99 AS k`);
    const sql = 'FROM twin.t, (SELECT min(k) FROM twin.public.t) least, early';
    expect(await rows(sql)).toEqual(['99|1|2']);
    await run('DETACH twin');
    expect(await stateOf('FROM early')).toBe('3D000');
    await run(`ATTACH IF NOT EXISTS '${crm.url()}' AS twin`);
    expect(await rows('FROM early')).toEqual(['2']);
    await run('DETACH DATABASE IF EXISTS twin; DETACH IF EXISTS twin');
  });
});

describe('secrets', () => {
  test('an attachment follows its secret', async () => {
    await run(`CREATE SECRET s (${login}); ATTACH '' AS kept (TYPE postgres, SECRET s, READ_ONLY)`);
    expect(await rows("FROM svv_attachments WHERE database_name = 'kept'")).toEqual([
      `kept|postgres|127.0.0.1:${crm.port}|s|true`,
    ]);
    expect(await stateOf('INSERT INTO kept.t VALUES (5)')).toBe('25006');
    await run(`CREATE OR REPLACE SECRET s (${login.replace("'admin'", "'nobody'")})`);
    expect((await failure('FROM kept.t')).text).toMatch(/kept.*nobody/);
    await run('CREATE OR REPLACE SECRET s (TYPE s3)');
    expect(await stateOf('FROM kept.t')).toBe('42809');
    await run('DROP SECRET s');
    expect((await failure('FROM kept.t')).text).toContain('secret "s" of attachment "kept"');
    await run(`CREATE TEMPORARY SECRET s (${login})`);
    expect(await rows('SELECT count(*) FROM kept.t')).toEqual(['2']);
    await run('DETACH kept; DROP SECRET s');
  });

  test('a secret goes only to the server that it names', async () => {
    const [here, elsewhere] = [`127.0.0.1:${crm.port}`, `127.0.0.1:${cluster.pgPort}`];
    await run(`CREATE SECRET pinned (${login}); CREATE SECRET (${login});
      CREATE SECRET ice (TYPE iceberg, ENDPOINT 'http://${here}', CLIENT_ID 'a', CLIENT_SECRET 'b')`);
    for (const sql of [
      `ATTACH 'postgres://${elsewhere}' AS x (SECRET pinned)`,
      `ATTACH '' AS x (TYPE postgres, SECRET pinned, PORT ${cluster.pgPort})`,
      `ATTACH '' AS x (TYPE iceberg, SECRET ice, ENDPOINT 'http://${elsewhere}')`,
      `ATTACH '' AS x (TYPE iceberg, SECRET ice, OAUTH2_SERVER_URI 'http://${elsewhere}')`,
    ]) {
      expect((await failure(sql)).text).toContain('is for another server');
    }
    await run(`ATTACH '' AS x (TYPE postgres); ATTACH '${crm.url()}' AS y`);
    const sql = "SELECT secret_name FROM svv_attachments WHERE database_name > 'w' ORDER BY 1";
    expect(await rows(sql)).toEqual(['__default_postgres', '']);
    await run('DETACH x; DETACH y');
  });

  test("DuckDB's spellings work, and a secret without a name serves any database of its server", async () => {
    await run(`CREATE OR REPLACE SECRET (TYPE POSTGRES, HOST '127.0.0.1', PORT ${crm.port},
        DATABASE postgres, USER admin, PASSWORD '', SSL_MODE 'disable');
      ATTACH 'dbname=dev' AS x (TYPE POSTGRES);
      ATTACH 'postgres:host=127.0.0.1 port=${crm.port} user=admin' AS y (DBNAME 'dev')`);
    expect(await rows('SELECT count(*) FROM x.t, y.t u')).toEqual(['4']);
    await run('DETACH x; DETACH y');
  });

  test('no password is stored, logged or shown in the clear', async () => {
    const pairs = `host=127.0.0.1 port=${crm.port} user=admin password=${PASSWORD}`;
    await run(`ATTACH '${crm.url().replace('@', `:${PASSWORD}@`)}' AS a;
      ATTACH '${pairs} dbname=dev' AS b (TYPE postgres);
      ATTACH '' AS c (${login}, PASSWORD '${PASSWORD}');
      CREATE SECRET hidden (${login}, PASSWORD '${PASSWORD}')`);
    const said = [];
    for (const sql of [
      `ATTACH '${pairs} dbname=absent' AS d (TYPE postgres)`,
      `ATTACH '${pairs}' AS a`,
      `ATTACH '${pairs}' d`,
      `ATTACH '${pairs}`,
      `ATACH '${pairs}' AS d (TYPE postgres)`,
      `ATTACH '' AS d (TYPE postgres, SECRET '${PASSWORD}')`,
      `ATTACH '' AS d (TYPE iceberg, TOKEN ${PASSWORD})`,
    ]) {
      said.push((await failure(sql)).text);
    }
    const history = await rows('FROM sys_query_history');
    expect(history.join()).toContain('ATTACH …');
    said.push(history, await rows('FROM svv_attachments'), await rows('EXPLAIN ANALYZE FROM a.t'));
    expect([said, logOf(data), cluster.output()].join()).not.toContain(PASSWORD);
    await run('DETACH a; DETACH b; DETACH c');
  });
});

test("reading and writing each need a grant, and a view has its owner's", async () => {
  await crm.run('CREATE TABLE notes (k INT)');
  await run(`CREATE USER ann; CREATE VIEW open AS SELECT max(k) FROM crm.t;
    GRANT SELECT ON open TO ann; SET ROLE ann`);
  for (const sql of [
    'FROM crm.t',
    'PREPARE p AS FROM crm.t',
    'CREATE TEMP VIEW w AS FROM crm.t',
    'CREATE TEMP TABLE w (LIKE crm.t)',
    'SHOW TABLES FROM crm',
    'SHOW SCHEMAS FROM crm',
    'INSERT INTO crm.notes VALUES (1)',
    'DROP TABLE crm.notes',
    'GRANT SELECT ON DATABASE crm TO ann',
    `ATTACH '${crm.url()}' AS own`,
    'DETACH crm',
    `CREATE SECRET own (${login})`,
  ]) {
    expect(await stateOf(sql), sql).toBe('42501');
  }
  expect([await rows('FROM open'), await rows('SHOW DATABASES')]).toEqual([['2'], ['dev']]);

  await run(`RESET ROLE; GRANT SELECT ON DATABASE crm TO ann;
    ATTACH OR REPLACE '${crm.url()}' AS crm; SET ROLE ann`);
  expect(await rows('SELECT count(*) FROM crm.t')).toEqual(['2']);
  expect(await rows('FROM svv_attachment_privileges')).toEqual(['crm|SELECT|ann|user|false']);
  expect(await stateOf('INSERT INTO crm.notes VALUES (1)')).toBe('42501');

  await run(`RESET ROLE; REVOKE ALL ON DATABASE crm FROM ann; REVOKE ALL ON open FROM ann;
    GRANT INSERT ON DATABASE crm TO ann; SET ROLE ann; INSERT INTO crm.notes VALUES (1)`);
  expect(await stateOf('SELECT count(*) FROM crm.t')).toBe('42501');
  await run('RESET ROLE');
  expect(await crm.run('TABLE notes')).toEqual([['1']]);
  expect(await stateOf('DROP USER ann')).toBe('2BP01');
  await run('DROP OWNED BY ann; DROP USER ann');
});

describe('the catalog', () => {
  const schemas = async (run) => (await run('SHOW SCHEMAS FROM crm')).batches[0].rows;

  test('another leader sees an attachment once it commits, if it has the cluster secret', async () => {
    const root = tempDir();
    const first = runner(await openWarehouse({ root }));
    const second = runner(await openWarehouse({ root }));
    await first(
      `BEGIN; ATTACH '${crm.url()}' AS crm; ROLLBACK; BEGIN; ATTACH '${crm.url()}' AS crm`,
    );
    expect((await failureOf(schemas(second))).sqlState).toBe('3D000');
    await first('COMMIT');
    expect(await schemas(second)).toBe(2);
    const stranger = runner(await openWarehouse({ root, clusterSecret: 'another' }));
    expect((await failureOf(schemas(stranger))).text).toContain('another cluster secret');
  });

  test('of two that attach one name, the later fails', async () => {
    const warehouse = await openWarehouse();
    const [slow, quick] = [runner(warehouse), runner(warehouse)];
    await slow(`BEGIN; ATTACH '${crm.url()}' AS crm`);
    await quick(`ATTACH '${crm.url()}' AS crm`);
    expect((await failureOf(slow('COMMIT'))).sqlState).toBe('40001');
  });

  test('only the entries that hold attachments or their secrets are in format 3', async () => {
    const root = tempDir();
    await runner(await openWarehouse({ root }))(`CREATE SECRET (TYPE s3); CREATE SECRET (${login});
      ATTACH '' AS crm (TYPE postgres); CREATE TABLE t (k INT)`);
    expect(logOf(root).map((entry) => JSON.parse(entry).formatVersion)).toEqual([1, 1, 3, 3, 1]);
  });
});
