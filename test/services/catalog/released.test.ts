// Every release must open the warehouses that earlier ones stored. If this fails, mend the product.

import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Rights } from '../../../leader/access/rights.ts';
import { viewOf } from '../../../leader/catalog/catalog-view.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { tempDir } from '../../harness/temp.ts';
import { openWarehouse } from '../../harness/warehouse.ts';

const BEFORE_CHANGES = '2026-12-26 08:53:29.101+00';

let minio: Minio;
let cluster: TestCluster;
beforeAll(async () => {
  const data = tempDir();
  execFileSync('tar', ['-xzf', `${import.meta.dirname}/released/format-1.tar.gz`, '-C', data]);
  minio = await startMinio();
  const env = {
    ...s3Environment(minio.port),
    AWS_SECRET_ACCESS_KEY: 'only the stored secret has the right one',
    SHOAL_CLUSTER_SECRET: 'released',
  };
  cluster = await startCluster({ nodes: 1, slices: 2, args: ['--data', data], env });
});
afterAll(() => Promise.all([cluster?.stop(), minio?.stop()]));

const rows = async (sql: string) => (await cluster.rows(sql)).map((row) => row.join('|'));

test.each([
  ['FROM shop.orders ORDER BY id', ['15|1|N|-2.25|', '20|2|OK|3.00|']],
  ['SELECT id FROM shop.orders WHERE customer = 1', ['15']],
  ["SELECT id FROM shop.orders WHERE status = 'OK'", ['20']],
  ['SELECT id FROM shop.orders WHERE price < 0', ['15']],
  [`SELECT sum(id) FROM shop.orders AT (TIMESTAMP => '${BEFORE_CHANGES}')`, ['45']],
  ['SELECT who, total FROM sales ORDER BY who', ['Ada|-2.25', 'Björn|3.00']],
  ['FROM late', ['2']],
  ["SELECT remarks FROM svv_tables WHERE table_name IN ('orders', 'gone')", ['What was sold']],
  ["SELECT remarks FROM svv_all_schemas WHERE schema_name = 'shop'", ['85']],
  [
    `SELECT diststyle, sortkey1 FROM svv_table_info WHERE schema = 'shop' ORDER BY "table"`,
    ['ALL|', 'KEY(customer)|price'],
  ],
  [
    `SELECT a, b, c, d, e, f, g, h, i = 'a', j, k, l, m, n, o, p = INTERVAL '1 month 2 days 3 seconds',
      q[1], q[2], (r).b[1], s['a'] FROM every_type WHERE a`,
    [
      'true|-1|7|9007199254740993|1.5|NaN|-1234567890123456789012345678.0123456789|ü😀|true|' +
        'f79c3e09-677c-4bbd-a479-3f349cb785e7|1969-12-31|23:59:59.999999|1969-12-31 23:59:59.999999|' +
        '2024-01-01 12:00:00+00|1970-01-01 00:00:01.000000002|true|1||x|1',
    ],
  ],
  ['SELECT count(*), count(p), count(r) FROM every_type', ['2|1|1']],
])('%s', async (sql, expected) => expect(await rows(sql)).toEqual(expected));

test.each([
  ['INSERT INTO shop.customers VALUES (3, NULL)', '23502'],
  ["INSERT INTO shop.customers VALUES (3, 'ninechars')", '22001'],
  ['DROP TABLE shop.customers', '2BP01'],
  ['CREATE INDEX by_buyer ON shop.orders (id)', '42P07'],
])('%s is refused with %s', async (sql, sqlState) => {
  expect((await failureOf(cluster.rows(sql))).sqlState).toBe(sqlState);
});

test('its secret can be decrypted', async () => {
  await minio.createBucket('lake');
  await minio.put('lake/k.csv', 'k\n7\n');
  expect(await rows("FROM 's3://lake/k.csv'")).toEqual(['7']);
});

test('new rows get new identities, and the buckets of the old ones', async () => {
  await rows('INSERT INTO shop.orders (customer) VALUES (1), (2)');
  await rows('UPDATE shop.orders SET price = 0 WHERE id = 15');
  const sql = `SELECT customer, count(*), sum(id), sum(price), min(status) FROM shop.orders
    GROUP BY customer ORDER BY customer`;
  const expected = ['1|2|40|0.00|N', '2|2|50|3.00|N'];
  expect(await rows(sql)).toEqual(expected);
  await rows("SET snapshot_retention = '0'");
  await rows('VACUUM');
  expect(await rows(sql)).toEqual(expected);
  // Iceberg's hash puts both 1 and 2 in bucket 4 of 16.
  const files = `SELECT data_files FROM svv_table_info WHERE "table" = 'orders'`;
  expect(await rows(files)).toEqual(['1']);
});

test("its objects are the administrator's, and can be granted to a new user", async () => {
  const owners = "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname IN ('shop', 'public')";
  expect(await rows(owners)).toEqual(['admin']);
  for (const sql of ['CREATE USER ann', 'GRANT SELECT ON sales TO ann', 'SET ROLE ann'])
    await rows(sql);
  expect(await rows('SELECT who FROM sales GROUP BY who ORDER BY who')).toEqual(['Ada', 'Björn']);
  expect((await failureOf(cluster.rows('FROM shop.orders'))).sqlState).toBe('42501');
});

test('format 2 keeps its passwords, owners and grants', async () => {
  const root = tempDir();
  execFileSync('tar', ['-xzf', `${import.meta.dirname}/released/format-2.tar.gz`, '-C', root]);
  const warehouse = await openWarehouse({ root });
  const sessionOf = async (user, password) => {
    const attempt = await warehouse.logins.attempt(user);
    const session = warehouse.openSession(await attempt.withPassword(password));
    return (sql) => session.execute(sql, [], new AbortController().signal);
  };
  await expect(sessionOf('admin', '')).rejects.toThrow('password authentication failed');
  const [admin, ann] = [await sessionOf('admin', 'first'), await sessionOf('ann', 'released')];
  await admin('CREATE TABLE later (k INTEGER)');
  for (const sql of ['CREATE TABLE shop.t (k INTEGER)', 'GRANT SELECT ON open TO PUBLIC'])
    await ann(sql);
  await expect(ann('DESCRIBE closed')).rejects.toThrow('permission denied');
  const catalog = viewOf(warehouse.services.database.log.known);
  const rights = new Rights(catalog, catalog.all('role').find(({ name }) => name === 'ann').id);
  expect(rights.paths('read')).toEqual(['s3://lake/open/']);
  expect(rights.has('insert', catalog.relation('public', 'later'))).toBe(true);
});

test('format 3 keeps its attachments, their secrets and their grants', async () => {
  const root = tempDir();
  execFileSync('tar', ['-xzf', `${import.meta.dirname}/released/format-3.tar.gz`, '-C', root]);
  const { services } = await openWarehouse({ root, clusterSecret: 'released' });
  const catalog = viewOf(services.database.log.known);
  const [crm] = catalog.all('attachment');
  expect(services.attachments.open(crm, catalog)).toEqual({
    name: 'crm',
    type: 'postgres',
    target: 'dbname=dev',
    options: {
      host: '127.0.0.1',
      port: '41095',
      user: 'admin',
      password: 'released',
      sslmode: 'disable',
    },
    readOnly: true,
  });
  const ice = { type: 'iceberg', options: { token: 'released' } };
  expect(services.secrets.named('ice', catalog)).toEqual(ice);
  const ann = new Rights(catalog, catalog.all('role').find(({ name }) => name === 'ann').id);
  expect([ann.has('select', crm), ann.has('insert', crm)]).toEqual([true, false]);
  const { sql, attachedAt } = catalog.relation('public', 'short');
  expect(attachedAt.map((offset) => sql.slice(offset))).toEqual(['crm.t']);
});
