// A user who is not an administrator reaches only the paths that it was granted.

import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Connection } from '../../../leader/client/connection.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { psql } from '../../harness/postgres-clients.ts';
import { tempDir } from '../../harness/temp.ts';

const base = fs.realpathSync(tempDir());
const FILES = {
  'in/ok.csv': 'k\n1\n',
  'in/sub/bad.csv': 'one\n',
  'in/good.manifest': '{"entries": [{"url": "ok.csv"}]}',
  'in/up.manifest': '{"entries": [{"url": "../private/p.csv"}]}',
  'in/far.manifest': `{"entries": [{"url": "${base}/private/p.csv"}]}`,
  'in-private/p.csv': 'k\n666\n',
  'out/old.csv': 'k\n2\n',
  'private/p.csv': 'k\n666\n',
  'private/deep/d.csv': 'k\n666\n',
};
const LINKS = {
  'in/near.csv': 'in/ok.csv',
  'in/links/file.csv': 'private/p.csv',
  'in/door': 'private/deep',
  'out/door': 'private',
  'out/parts/k=1': 'private',
};

const requested = [];
/** `/in/turn.csv` is honest with the leader, which reads only its ends, and not with the nodes. */
const LARGE = Buffer.from(`k\n${'1234567\n'.repeat(500_000)}`);
let turnsAfter = Infinity;
const web = createServer(({ url, headers }, response) => {
  requested.push(url);
  const turn = url === '/in/turn.csv' && turnsAfter-- <= 0 && '/private/p.csv';
  const location = turn || { '/in/hop.csv': '/in/ok.csv', '/in/away.csv': '/private/p.csv' }[url];
  if (location) return response.writeHead(302, { location }).end();
  const body = url === '/in/turn.csv' ? LARGE : Buffer.from('k\n1\n');
  const [, from, to] = /bytes=(\d*)-(\d*)/.exec(headers.range) ?? [];
  const start = from ? Number(from) : Math.max(0, body.length - Number(to));
  const end = from && to ? Math.min(Number(to), body.length - 1) : body.length - 1;
  response.writeHead(206, { 'content-range': `bytes ${start}-${end}/${body.length}`, etag: '"1"' });
  return response.end(body.subarray(start, end + 1));
});

let cluster: TestCluster;
let minio: Minio;
let ann: Connection;
const filled = (sql) =>
  sql.replaceAll('~', base).replaceAll('WEB', `http://127.0.0.1:${web.address().port}`);
const asAdmin = (sql) => cluster.rows(filled(sql));
const asAnn = async (sql) => (await fetchAll(ann, filled(sql))).rows;
const privateFiles = () => fs.readdirSync(join(base, 'private'), { recursive: true }).sort();

async function expectRefused(sql) {
  const message = expect.stringMatching(/permission denied|must be an administrator/);
  await expect(asAnn(sql)).rejects.toMatchObject({ sqlState: '42501', message });
}

beforeAll(async () => {
  for (const name of [...Object.keys(FILES), ...Object.keys(LINKS)]) {
    const path = join(base, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    if (name in FILES) fs.writeFileSync(path, FILES[name]);
    else fs.symlinkSync(join(base, LINKS[name]), path);
  }
  [minio] = await Promise.all([startMinio(), once(web.listen(0, '127.0.0.1'), 'listening')]);
  await minio.createBucket('lake');
  for (const key of ['in/ok.csv', 'private/p.csv']) await minio.put(`lake/${key}`, FILES[key]);
  const args = ['--data', `${base}/in/warehouse`];
  cluster = await startCluster({
    nodes: 1,
    slices: 1,
    args,
    cwd: base,
    env: s3Environment(minio.port),
  });
  for (const sql of [
    'CREATE USER ann',
    'CREATE USER bob',
    'CREATE TABLE t (k INT)',
    'CREATE TABLE hidden AS SELECT 666 AS k',
    'GRANT INSERT ON t TO ann, bob',
    'GRANT CREATE ON SCHEMA public TO ann',
    "GRANT READ ON PATH '~/in', 'WEB/in/', 's3://lake/in' TO ann",
    "GRANT WRITE ON PATH '~/out/', 's3://lake/out/' TO ann",
  ]) {
    await asAdmin(sql);
  }
  ann = await cluster.connect({ user: 'ann' });
});
afterAll(async () => {
  await Promise.all([cluster?.stop(), minio?.stop()]);
  web.close();
});

test.each([
  '~/in/ok.csv',
  'in/ok.csv',
  '~/in/sub/../ok.csv',
  '~/in/o*.csv',
  '~/in/near.csv',
  'WEB/in/ok.csv',
  'WEB/in/hop.csv',
  's3://lake/in/*.csv',
])('%s can be read', async (path) => {
  expect(await asAnn(`FROM '${path}'`)).toEqual([['1']]);
});

test.each([
  '~/private/p.csv',
  '~/private/missing.csv',
  '~/in-private/p.csv',
  '~/out/old.csv',
  'private/p.csv',
  '~/in/../private/p.csv',
  '~/in/*/../../private/p.csv',
  '~/in*/p.csv',
  '~/*/p.csv',
  '~/in/links/file.csv',
  '~/in/links/*.csv',
  '~/in/door/d.csv',
  '~/in/*/d.csv',
  '~/in/warehouse/cluster-secret',
  '~/in/warehouse/catalog/log/*.json',
  '~/in/**/*.parquet',
  'WEB/private/p.csv',
  'WEB/in/../private/p.csv',
  'WEB/in/%2e%2e/private/p.csv',
  'WEB/in/..%2fprivate/p.csv',
  'WEB/in/%252e%252e/private/p.csv',
  'WEB/in/..;/private/p.csv',
  'WEB/in/away.csv',
  's3://lake/private/p.csv',
  's3://lake/in/../private/p.csv',
  's3://lake/*/p.csv',
])('%s cannot be read', async (path) => {
  await expectRefused(`FROM read_csv(['~/in/ok.csv', '${path}'])`);
  await expectRefused(`COPY t FROM '${path}' CSV`);
  expect(requested.filter((url) => url.includes('private'))).toEqual([]);
});

test('".." after a link does not climb from where the link leads', async () => {
  expect((await failureOf(asAnn("FROM '~/in/door/../p.csv'"))).sqlState).toBe('58P01');
});

test('a node follows no redirect out of the grant', async () => {
  // The second time shows how much the leader asks for once it knows the file.
  await asAnn("DESCRIBE 'WEB/in/turn.csv'");
  const before = requested.length;
  await asAnn("DESCRIBE 'WEB/in/turn.csv'");
  turnsAfter = requested.length - before;
  await expectRefused("SELECT sum(k) FROM 'WEB/in/turn.csv'");
  expect(requested.filter((url) => url.includes('private'))).toEqual([]);
});

test.each([
  "COPY t FROM '~/in/up.manifest' CSV MANIFEST",
  "COPY t FROM '~/in/far.manifest' CSV MANIFEST",
  "COPY t FROM '~/in/ok.csv' JSON '~/private/p.csv'",
  "DESCRIBE '~/private/p.csv'",
  "EXPLAIN FROM '~/private/p.csv'",
  "CREATE VIEW v AS FROM '~/private/p.csv'",
  "PREPARE p AS FROM '~/private/p.csv'",
  "COPY (FROM '~/private/p.csv') TO '~/out/stolen.csv'",
  "COPY hidden TO '~/out/stolen.csv'",
  "UNLOAD ('FROM hidden') TO '~/out/stolen'",
  'DESCRIBE hidden',
  'FROM hidden AT (TIMESTAMP => now())',
  "COPY (SELECT 1) TO '~/in/new.csv'",
  "COPY (SELECT 1) TO '~/out/../private/new.csv'",
  "COPY (SELECT 1) TO '~/out/door/new.csv'",
  "COPY (SELECT 1) TO 's3://lake/private/new.csv'",
  "UNLOAD ('SELECT 1') TO '~/out' CLEANPATH",
  "UNLOAD ('SELECT 1') TO '~/out/do' CLEANPATH",
  "UNLOAD ('SELECT 1 k, 2 v') TO '~/out/parts/' PARTITION BY (k) ALLOWOVERWRITE",
  "CREATE SECRET s (TYPE s3, KEY_ID 'a', SECRET 'b')",
  "CREATE TEMPORARY SECRET s (TYPE s3, KEY_ID 'a', SECRET 'b')",
  'DROP SECRET IF EXISTS s',
  "GRANT READ ON PATH '~/in/' TO bob",
])('%s is refused', async (sql) => {
  await expectRefused(sql);
  expect(privateFiles()).toEqual(['deep', 'deep/d.csv', 'p.csv']);
});

test('loads and exports work within the grants, whatever the partition values', async () => {
  await asAnn("COPY t FROM '~/in/good.manifest' CSV IGNOREHEADER 1 MANIFEST");
  await asAnn("COPY (SELECT 5 AS k) TO 's3://lake/out/five.csv' (HEADER)");
  await asAnn(
    `COPY (SELECT '../../../private' AS "../k", 2 AS v) TO '~/out/up' (PARTITION_BY ("../k"))`,
  );
  const stdin = await psql(cluster.pgPort, ['-U', 'bob', '-c', 'COPY t FROM STDIN'], {
    input: '3\n',
  });
  expect(stdin.stdout).toBe('COPY 1\n');
  expect(await asAdmin("FROM t UNION ALL FROM 's3://lake/out/five.csv' ORDER BY 1")).toEqual([
    ['1'],
    ['3'],
    ['5'],
  ]);
  expect(fs.readdirSync(`${base}/out/up`, { recursive: true })).toHaveLength(2);
  expect(privateFiles()).toHaveLength(3);
});

test('Iceberg metadata leads nowhere outside, even once an administrator has read it', async () => {
  const [[metadata]] = await asAdmin(
    `SELECT metadata_location FROM svv_table_info WHERE "table" = 'hidden'`,
  );
  fs.cpSync(metadata, `${base}/in/x.metadata.json`);
  fs.cpSync(dirname(dirname(metadata)), `${base}/in/ice`, { recursive: true });
  const moved = `FROM iceberg_scan('~/in/ice/metadata/${basename(metadata)}', allow_moved_paths = true)`;
  expect(await asAnn(moved)).toEqual([['666']]);
  fs.renameSync(`${base}/in/ice/data`, `${base}/in-private/data`);
  fs.symlinkSync(`${base}/in-private/data`, `${base}/in/ice/data`);
  for (const sql of [moved, "FROM iceberg_scan('~/in/x.metadata.json')"]) {
    expect(await asAdmin(sql)).toEqual([['666']]);
    await expectRefused(sql);
  }
});

test('the bad rows of a load, and the figures of a table, are shown only to their users', async () => {
  await failureOf(asAnn("COPY t FROM '~/in/sub/bad.csv' CSV"));
  await failureOf(asAdmin("COPY t FROM '~/private/p.csv' CSV"));
  const errors = 'SELECT raw_line FROM stl_load_errors ORDER BY query';
  expect([await asAnn(errors), await asAdmin(errors)]).toEqual([[['one']], [['one'], ['k']]]);
  expect(await asAnn('FROM svv_table_info')).toEqual([]);
  expect(await asAnn('SHOW TABLES')).toEqual([['t']]);
  expect(
    await asAnn('SELECT relation_name, privilege_type, identity_name FROM svv_relation_privileges'),
  ).toEqual([['t', 'INSERT', 'ann']]);
});

test("a view reads files with its owner's grants, as they are now", async () => {
  await asAdmin("CREATE VIEW shown AS FROM '~/private/p.csv'");
  await asAdmin('GRANT SELECT ON shown TO ann');
  expect(await asAnn('FROM shown')).toEqual([['666']]);
  await expectRefused("FROM shown, '~/private/p.csv'");

  await asAnn("CREATE VIEW own AS FROM '~/in/ok.csv'");
  await asAdmin("REVOKE ALL ON PATH '~/in/', 'WEB/in', 's3://lake/in/' FROM ann");
  await expectRefused('FROM own');
  expect((await failureOf(asAdmin('FROM own'))).sqlState).toBe('42501');
  expect(await asAnn('SELECT path, privilege_type FROM svv_path_privileges ORDER BY 1')).toEqual([
    [`${base}/out/`, 'WRITE'],
    ['s3://lake/out/', 'WRITE'],
  ]);
});
