// The same clients ask Shoal and PostgreSQL about the same schema, and must be told the same.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { clientsPython, JDBC_JAR, psql, runClient } from '../../harness/postgres-clients.ts';
import { startPostgres } from '../../harness/postgres-server.ts';
import { tempDir } from '../../harness/temp.ts';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const data = tempDir();
const startShoal = () => startCluster({ nodes: 1, slices: 2, args: ['--data', data] });

let shoal: TestCluster;
let postgres: Awaited<ReturnType<typeof startPostgres>>;

async function succeeded(run) {
  const { status, stdout, stderr } = await run;
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

/** What Shoal's client printed, and then what PostgreSQL's did. */
const fromBoth = (ask) => Promise.all([shoal, postgres].map(({ pgPort }) => ask(pgPort)));
const script = (port, input) => succeeded(psql(port, ['-q', '-v', 'ON_ERROR_STOP=1'], { input }));

beforeAll(async () => {
  [shoal, postgres] = await Promise.all([startShoal(), startPostgres()]);
  await script(
    postgres.pgPort,
    'ALTER SCHEMA public OWNER TO admin; COMMENT ON SCHEMA public IS NULL; ALTER ROLE admin CREATEROLE CREATEDB',
  );
  await fromBoth((port) => script(port, readFileSync(beside('shop.sql'), 'utf8')));
});

afterAll(() => Promise.all([shoal?.stop(), postgres?.stop()]));

test.each([
  ['\\dt', 'Order Lines'],
  ['\\d', 'kinds'],
  ['\\d kinds', 'numeric(38,9)'],
  ['\\d shop.orders', 'Referenced by'],
  ['\\d+ shop.customers', "Where it's sent"],
  ['\\d shop.big_orders', 'numeric(12,2)'],
  ['\\d shop.orders_pkey', 'primary key'],
  ['\\dn+', 'What we sell'],
  ['\\dv+ shop.*', 'Over 100'],
  ['\\di shop.*', 'customers_email_key'],
  ['\\du (admin|ann|readers)', '{readers}'],
  ['\\dp (shop|public).*', 'ann=ar/admin'],
  ['\\ddp', 'readers=r/ann'],
  ['\\df', '(0 rows)'],
  ['\\dT', '(0 rows)'],
])('psql: %s', async (command, shown) => {
  const [ours, theirs] = await fromBoth((port) => script(port, command));
  expect(ours).toContain(shown);
  expect(ours).toBe(theirs.replace('Access method: heap', 'Access method: iceberg'));
});

const [, ...cases] = readFileSync(beside('queries.sql'), 'utf8').split('\n\n');

test.each(cases.map((input) => [input.slice(3, input.indexOf('\n')), input]))(
  '%s',
  async (name, input) => {
    const [ours, theirs] = await fromBoth((port) =>
      psql(port, ['-qAt', '-v', 'VERBOSITY=sqlstate'], { input }),
    );
    expect(theirs.stderr !== '').toBe(name === 'names that do not exist');
    expect(ours).toEqual(theirs);
  },
);

test("JDBC's DatabaseMetaData", async () => {
  const java = ['java', '-XX:TieredStopAtLevel=1', '-cp', JDBC_JAR, beside('Metadata.java')];
  const [ours, theirs] = await fromBoth(async (port) =>
    (await succeeded(runClient(port, [...java, `${port}`]))).split('\n'),
  );
  const isType = (line) => line.startsWith('types:');
  expect(ours.filter((line) => !isType(line))).toEqual(theirs.filter((line) => !isType(line)));
  // PostgreSQL has more types.
  expect(theirs).toEqual(expect.arrayContaining(ours.filter(isType)));
  expect(ours.join()).toContain('types: type_name=numeric');
});

test.each([
  ["ODBC's catalog functions, psycopg's type look-ups and SQLAlchemy's reflection", 'metadata.py'],
  ["pandas' to_sql and read_sql", 'frames.py'],
  ["dbt's table, view and incremental models, on four connections", 'models.py'],
])('%s', { timeout: 180_000 }, async (_, file) => {
  const [ours, theirs] = await fromBoth(async (port) =>
    JSON.parse(await succeeded(runClient(port, [clientsPython(), beside(file)]))),
  );
  expect(ours).toEqual(theirs);
});

test('two drops with CASCADE may both take one view along', async () => {
  await script(
    shoal.pgPort,
    `CREATE TABLE one (a int); CREATE TABLE two (b int);
    CREATE VIEW of_both AS SELECT * FROM one, two; GRANT SELECT ON of_both TO ann`,
  );
  await shoal.query('BEGIN');
  await shoal.query('DROP TABLE one CASCADE');
  await script(shoal.pgPort, 'DROP TABLE two CASCADE');
  await shoal.query('COMMIT');
  expect(
    await shoal.rows("SELECT 1 FROM pg_class WHERE relname IN ('one', 'two', 'of_both')"),
  ).toEqual([]);
});

test('node-postgres finds the types of its columns', async () => {
  const [ours, theirs] = await fromBoth(async (port) => {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'admin', database: 'dev' });
    await client.connect();
    const { fields } = await client.query('SELECT * FROM kinds');
    const lookUp =
      'SELECT typname, typelem::regtype AS element FROM pg_type WHERE oid = ANY ($1) ORDER BY oid';
    const { rows } = await client.query(lookUp, [fields.map((field) => field.dataTypeID)]);
    await client.end();
    return rows;
  });
  expect(ours).toHaveLength(17);
  expect(ours).toEqual(theirs);
});

test("psql shows what is Shoal's own", async () => {
  const shown = await script(
    shoal.pgPort,
    `CREATE TEMP TABLE own AS SELECT range AS n FROM range(100000);
     CREATE INDEX own_n ON own USING bitmap (n);
     CREATE TEMP VIEW own_view AS SELECT n  FROM own;
     \\d own \\d+ own_view \\dt+ own \\l+`,
  );
  expect(shown).toContain('"own_n" bitmap (n)');
  expect(shown).toContain('View definition:\n SELECT n  FROM own;');
  expect(shown).toMatch(
    /pg_temp +\| own +\| table \| admin \| temporary +\| iceberg +\| [1-9]\d* (kB|bytes)/,
  );
  expect(shown).toMatch(/dev +\| admin \| UTF8/);
});

test("a view's columns follow the view beneath it", async () => {
  const columns = () =>
    shoal.rows("SELECT attname FROM pg_attribute WHERE attrelid = 'above'::regclass");
  await shoal.query('CREATE TEMP VIEW beneath AS SELECT 1 AS a');
  await shoal.query('CREATE TEMP VIEW above AS SELECT * FROM beneath');
  expect(await columns()).toEqual([['a']]);
  await shoal.query('CREATE OR REPLACE TEMP VIEW beneath AS SELECT 1 AS b');
  expect(await columns()).toEqual([['b']]);
});

test("a user's table keeps a name that PostgreSQL's catalog has too", async () => {
  await shoal.query("CREATE TABLE pg_user AS SELECT 'mine' AS usename");
  await shoal.query('CREATE VIEW late AS SELECT * FROM pg_user WITH NO SCHEMA BINDING');
  const names = "SELECT usename, 'pg_catalog.pg_user'::regclass FROM pg_user NATURAL JOIN late";
  expect(await shoal.rows(names)).toEqual([['mine', 'pg_catalog.pg_user']]);
});

test('OIDs outlast a rename, other objects and a restart', async () => {
  const oids = `SELECT oid FROM pg_class WHERE relpersistence = 'p' UNION ALL SELECT oid FROM pg_constraint
    UNION ALL SELECT oid FROM pg_roles UNION ALL SELECT oid FROM pg_namespace WHERE nspname <> 'pg_temp' ORDER BY 1`;
  const before = await shoal.rows(oids);
  expect(new Set(before.flat()).size).toBe(before.length);
  const [kinds] = await shoal.rows("SELECT 'kinds'::regclass::oid");
  await shoal.query('ALTER TABLE kinds RENAME TO sorts');
  await shoal.query('CREATE TABLE kinds (a int)');
  await shoal.stop();
  shoal = await startShoal();
  expect(await shoal.rows("SELECT 'sorts'::regclass::oid")).toEqual([kinds]);
  await shoal.query('DROP TABLE kinds');
  expect(await shoal.rows(oids)).toEqual(before);
});
