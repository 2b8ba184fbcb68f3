import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { createSecret, startMinio } from '../harness/minio.ts';
import { NEEDLE_FILES, needleJoin, writeNeedleTables } from '../harness/needle.ts';
import { startProxy, type TestProxy } from '../harness/proxy.ts';

const { folder, bytes } = writeNeedleTables(400_000, 1024);
let oracle: Oracle;
let cluster: TestCluster;
let proxy: TestProxy;

beforeAll(async () => {
  const minio = await startMinio();
  await minio.createBucket('lake');
  for (const name of NEEDLE_FILES)
    await minio.put(`lake/${name}`, readFileSync(join(folder, name)));
  oracle = await openOracle();
  proxy = await startProxy(minio.port);
  cluster = await startCluster({ nodes: 1, slices: 2 });
  await cluster.rows(createSecret(proxy.port));
  await cluster.rows('SET enable_external_file_cache = false');
  await cluster.rows('SET enable_object_cache = false');
  return async () => {
    oracle.close();
    await cluster.stop();
    await proxy.stop();
    await minio.stop();
  };
});

async function traffic(query: (folder: string) => string, skipping = true) {
  const check = await checkFor(oracle, query(folder));
  await cluster.rows(`SET enable_data_skipping = ${skipping}`);
  proxy.reset();
  expect(check(await cluster.rows(query('s3://lake')))).toBeUndefined();
  return { requests: proxy.requests(), bytes: proxy.bytes() };
}

test('twenty keys fetch under a tenth of two tables', async () => {
  expect((await traffic(needleJoin)).bytes).toBeLessThan(0.1 * bytes);
});

test.each(['id >= 0', 'home > 200000', "name LIKE '%7'"])(
  'a short scan makes no further request for %s, which skips nothing',
  async (filter) => {
    const query = (at) => `SELECT max(name), sum(id) FROM '${at}/people.parquet' WHERE ${filter}`;
    expect(await traffic(query)).toEqual(await traffic(query, false));
  },
);

test('keys all over a table are fetched in few requests', async () => {
  const query = (at) => `SELECT max(name) FROM '${at}/people.parquet'
    WHERE id IN (SELECT i * 1999 FROM generate_series(0, 199) t(i))`;
  expect((await traffic(query)).requests).toBeLessThan(20);
});
