import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { shoal } from '../../harness/cli.ts';
import { fetchAll, startCluster } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { createSecret, type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { startProxy, type TestProxy } from '../../harness/proxy.ts';
import { runPyiceberg } from '../../harness/pyiceberg.ts';
import { tempDir } from '../../harness/temp.ts';
import { filesUnder, series, startWarehouse } from '../tables/warehouse.ts';

const BACKUP = 's3://vault/nightly';
const BIG_ROWS = 300_000;

let minio: Minio;
let proxy: TestProxy;
let env: Record<string, string>;
/** What the first test leaves for the others. */
const original = { secret: '', before: '', least: 0, most: 0 };

beforeAll(async () => {
  minio = await startMinio();
  proxy = await startProxy(minio.port);
  env = s3Environment(proxy.port);
  await Promise.all(['vault', 'shed'].map((bucket) => minio.createBucket(bucket)));
  await minio.put('shed/lake.csv', 'k\n7\n');
});
afterAll(async () => {
  await proxy?.stop();
  await minio?.stop();
});

async function succeed(...args: string[]) {
  const { status, stdout, stderr } = await shoal(args, { env });
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
}

const tableWrites = () =>
  proxy.passages.filter(({ method, url }) => method === 'PUT' && url.includes('/tables/'));

/** After n of them, `balance` has lost n and `moves` has the rows 1 to n. */
const transfer = (n: number) => [
  'BEGIN',
  'UPDATE balance SET amount = amount - 1',
  `INSERT INTO moves VALUES (${n})`,
  'COMMIT',
];

async function openRestored(data: string) {
  const leader = await startCluster({
    nodes: 1,
    slices: 1,
    args: ['--data', data],
    env: { ...env, SHOAL_CLUSTER_SECRET: original.secret },
  });
  onTestFinished(() => leader.stop());
  const { rows } = leader;
  const [[moves, last, balance]] = await rows('SELECT count(*), max(n), (FROM balance) FROM moves');
  expect([last, balance]).toEqual([moves, `${1000 - Number(moves)}`]);
  expect(Number(moves)).toBeGreaterThanOrEqual(original.least);
  expect(Number(moves)).toBeLessThanOrEqual(original.most);
  expect(await rows('SELECT count(*), sum(i), max(length(noise)) FROM big')).toEqual([
    [`${BIG_ROWS}`, `${(BIG_ROWS * (BIG_ROWS + 1)) / 2}`, '64'],
  ]);
  expect(await rows('FROM shop.names ORDER BY 1')).toEqual([['a'], ['c']]);
  const past = `SELECT count(*) FROM shop.items AT (TIMESTAMP => '${original.before}')`;
  expect(await rows(past)).toEqual([['3']]);
  expect(await rows("FROM 's3://shed/lake.csv'")).toEqual([['7']]);
  expect((await failureOf(rows('FROM doomed'))).sqlState).toBe('42P01');
  return leader;
}

test('a backup goes on through commits, a DROP and VACUUMs, and the next copies only what is new', async () => {
  const { data, run, session, purge, stop } = await startWarehouse();
  onTestFinished(stop);
  await run(
    createSecret(minio.port),
    `CREATE TABLE doomed DISTKEY (i) AS FROM ${series(1, 200)}`,
    ...Array(2).fill('INSERT INTO doomed FROM doomed'),
    'CREATE TABLE balance AS SELECT 1000 AS amount',
    'CREATE TABLE moves (n INT)',
  );

  // The first files wait at the proxy until VACUUM has removed others that the backup has listed.
  let churn: Promise<void> | undefined;
  async function change() {
    await run(...transfer(++original.most), 'DROP TABLE doomed');
    await purge();
    original.least = original.most;
    await run(
      'CREATE SCHEMA shop',
      'CREATE TABLE shop.items (id INT IDENTITY(1, 1), name VARCHAR)',
      "INSERT INTO shop.items (name) VALUES ('a'), ('b'), ('c')",
      'CREATE VIEW shop.names AS SELECT name FROM shop.items',
      `CREATE TABLE big AS SELECT i, md5(i::VARCHAR) || md5((-i)::VARCHAR) AS noise FROM ${series(1, BIG_ROWS)}`,
      'CREATE TABLE emptied AS SELECT 1 AS k',
      'TRUNCATE emptied',
      "CREATE USER ann PASSWORD 'a long one'",
      'GRANT SELECT ON moves TO ann',
    );
    original.before = String((await run('SELECT now()'))[0][0]);
    await run("DELETE FROM shop.items WHERE name = 'b'");
  }
  let isBackingUp = true;
  async function keepWriting() {
    const write = await session();
    while (isBackingUp) {
      await write(...transfer(++original.most));
      if (original.most % 8 === 0) await purge('balance');
    }
  }
  let writing: Promise<void> | undefined;
  proxy.fault = async ({ url }) => {
    if (!url.includes('/tables/')) return;
    churn ??= change();
    await churn;
    writing ??= keepWriting();
  };
  const first = await succeed('backup', '--data', data, '--to', BACKUP).finally(() => {
    isBackingUp = false;
    return writing;
  });
  await run(...transfer(original.most + 1));
  await stop();
  expect(first).toMatch(/^saved point 1 of .*: 5 tables in /);
  expect(first).toContain('SHOAL_CLUSTER_SECRET');
  expect(tableWrites().some(({ url }) => url.includes('partNumber=2'))).toBe(true);
  expect(proxy.passages.filter(({ url }) => url.includes('secret'))).toEqual([]);

  const [copied, files] = [new Set(tableWrites().map(({ url }) => url)), filesUnder(data)];
  proxy.reset();
  const second = await succeed('backup', '--data', data, '--to', BACKUP);
  expect(tableWrites().filter(({ url }) => copied.has(url))).toEqual([]);
  expect(second).toContain(`copied ${tableWrites().length} files`);
  expect(tableWrites()).not.toEqual([]);
  expect(filesUnder(data)).toEqual(files);

  original.secret = readFileSync(join(data, 'cluster-secret'), 'utf8');
  rmSync(data, { recursive: true });
}, 120_000);

test('it is restored to S3, and goes from there to a folder, with each original gone', async () => {
  const [house, backup, data] = ['s3://shed/house', tempDir(), join(tempDir(), 'new/data')];
  await succeed('restore', '--from', BACKUP, '--point', '1', '--data', house);
  proxy.reset();
  const onS3 = await openRestored(house);
  await onS3.rows("INSERT INTO shop.items (name) VALUES ('d')");
  await onS3.rows("DELETE FROM shop.items WHERE name = 'd'");
  await onS3.stop();
  expect(proxy.passages.filter(({ url }) => url.startsWith('/vault'))).toEqual([]);

  proxy.reset();
  await succeed('backup', '--data', house, '--to', backup);
  expect(new Set(proxy.passages.map(({ method }) => method))).toEqual(new Set(['GET']));
  await succeed('restore', '--from', backup, '--data', data);
  rmSync(backup, { recursive: true });
  proxy.fault = () => ({ status: 403 });

  const { rows, connect } = await openRestored(data);
  await rows("INSERT INTO shop.items (name) VALUES ('e')");
  expect(await rows('SELECT count(DISTINCT id), max(id) > 4 FROM shop.items')).toEqual([
    ['3', 'true'],
  ]);
  const ann = await connect({ user: 'ann', password: 'a long one' });
  expect((await fetchAll(ann, 'SELECT min(n) FROM moves')).rows).toEqual([['1']]);
  expect((await failureOf(fetchAll(ann, 'FROM balance'))).sqlState).toBe('42501');

  await rows("SET snapshot_retention = '0'");
  await rows('VACUUM');
  const locations = await rows(
    `SELECT metadata_location FROM svv_table_info WHERE "table" IN ('big', 'emptied', 'items') ORDER BY "table"`,
  );
  const script = `import sys
from pyiceberg.table import StaticTable
print([StaticTable.from_metadata(path).scan().to_arrow().num_rows for path in sys.argv[1:]])`;
  expect(await runPyiceberg(script, locations.flat())).toBe(`[${BIG_ROWS}, 0, 3]\n`);
}, 120_000);
