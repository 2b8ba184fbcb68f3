import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Check, checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { KEYS, type Minio, startMinio } from '../harness/minio.ts';
import { sample } from '../harness/sample.ts';
import { tempDir } from '../harness/temp.ts';
import { loadTpch, QUERY_NUMBERS } from '../tpch/data.ts';
import { type LoadedTable, tpchTables } from '../tpch/warehouse.ts';

const LOAD_TIMEOUT_MS = 900_000;
const scale = Number(process.env.SHOAL_TPCH_SCALE ?? 0.02);
const tpch = loadTpch(scale);
let oracle: Oracle;
let minio: Minio;
let tables: LoadedTable[];
const checks = new Map<number, Check>();

beforeAll(async () => {
  oracle = await openOracle();
  for (const view of tpch.definitions('VIEW')) await oracle.run(view);
  tables = await tpchTables(oracle, scale);
  minio = await startMinio();
  await minio.createBucket('tpch');
  for (const { name, tbl } of tables)
    await minio.put(`tpch/input/${name}/1.tbl`, readFileSync(tbl));
}, LOAD_TIMEOUT_MS);

afterAll(async () => {
  oracle?.close();
  await minio?.stop();
});

const PLACES = [
  { place: 'a folder', data: tempDir(), source: ({ tbl }) => tbl, turn: 0 },
  {
    place: 'MinIO',
    data: 's3://tpch/warehouse',
    source: ({ name }) => `s3://tpch/input/${name}/`,
    turn: 1,
  },
];

describe.each(PLACES)(`TPC-H at scale ${scale}, loaded on $place`, ({ data, source, turn }) => {
  let cluster: TestCluster;

  // It is loaded by two nodes, and read by three after a restart.
  beforeAll(async () => {
    const env = {
      AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
      AWS_ENDPOINT_URL: `http://127.0.0.1:${minio.port}`,
      AWS_EC2_METADATA_DISABLED: 'true',
      SHOAL_CLUSTER_SECRET: 'the secret of this test',
    };
    const start = (nodes: number) =>
      startCluster({ nodes, slices: 1, args: ['--data', data], env });
    cluster = await start(2);
    for (const table of tables) {
      await cluster.rows(table.create);
      const { rowsAffected } = await cluster.query(`COPY ${table.name} FROM '${source(table)}'
        IAM_ROLE 'arn:aws:iam::123456789012:role/loader' DELIMITER '|' COMPUPDATE OFF`);
      expect([[`${rowsAffected}`]]).toEqual(
        await oracle.rows(`SELECT count(*) FROM ${table.name}`),
      );
    }
    await cluster.stop();
    cluster = await start(3);
  }, LOAD_TIMEOUT_MS);
  afterAll(() => cluster?.stop());

  test.each(sample(QUERY_NUMBERS, 2, turn))('query %i', async (number) => {
    const sql = tpch.query(number);
    const check = checks.get(number) ?? (await checkFor(oracle, sql));
    checks.set(number, check);
    const rows = await cluster.rows(sql);
    expect(check(rows)).toBeUndefined();
    expect(rows).not.toHaveLength(0);
  });

  test('lineitem joins orders with no bytes exchanged', async () => {
    const profileOf = async (key: string) => {
      const sql = `SELECT count(*), sum(o_totalprice) FROM lineitem JOIN orders ON ${key} = o_orderkey`;
      const text = (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
      return { text, movesBytes: /bytes received: [1-9]/.test(text) };
    };
    const collocated = await profileOf('l_orderkey');
    expect(collocated.text).toContain('DS_DIST_NONE');
    expect(collocated.movesBytes).toBe(false);
    expect((await profileOf('l_partkey')).movesBytes).toBe(true);
  });
});
