import { gzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { fetchAll, startCluster } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { quoteText } from '../../harness/lake.ts';
import { createSecret, KEYS, startMinio } from '../../harness/minio.ts';
import { startProxy } from '../../harness/proxy.ts';
import {
  CACHES_OFF,
  fileOf,
  oracle,
  SUMMARY,
  summary,
  WIDE,
  WIDE_GROUPS,
  wideFile,
} from './lake.ts';

const minio = await startMinio();
const proxy = await startProxy(minio.port);
const cluster = await startCluster({ nodes: 2, slices: 1, env: { AWS_ENDPOINT_URL: proxy.url } });
const { rows } = cluster;
afterAll(async () => {
  await cluster.stop();
  await proxy.stop();
  await minio.stop();
  expect(cluster.output()).not.toContain(KEYS.secretAccessKey);
});

const wide = await wideFile();
const tiny = await fileOf('SELECT 1 AS x');
const WIDE_SUMMARY = summary("'s3://lake/wide.parquet'");
const part = (day) => `SELECT n, hash(n) AS h FROM range(${day * 9000}, ${day * 9000 + 9000}) t(n)`;
await minio.createBucket('lake');
await minio.put('lake/wide.parquet', wide);
for (let day = 10; day < 50; day++) {
  await minio.put(`lake/days/day=${day}/0.parquet`, await fileOf(part(day), 'ROW_GROUP_SIZE 4096'));
}

beforeEach(async () => {
  for (const sql of [createSecret(proxy.port), 'RESET ALL', ...CACHES_OFF]) await rows(sql);
  proxy.delayMs = 0;
  proxy.reset();
});

describe('names', () => {
  test.each(['a b+c', '100%25', 'q?x=1&y#z', "it's (ü) 湖!", '[2024]*', '<a>;=@$,~'])(
    '%s',
    async (name) => {
      await minio.put(`lake/odd/${name}/${name}.parquet`, tiny);
      const path = `s3://lake/odd/${name}/${name}.parquet`;
      for (const pattern of [path, `s3://lake/odd/${name}/*.parquet`]) {
        const sql = `SELECT x, filename FROM read_parquet(${quoteText(pattern)}, filename = true)`;
        expect(await rows(sql)).toEqual([['1', path]]);
      }
    },
  );

  test('a glob goes through every page of a listing', async () => {
    const names = Array.from(
      { length: 1010 },
      (_, n) => `${1000 + n}.${n % 1000 < 5 ? 'parquet' : 'crc'}`,
    );
    await Promise.all(
      Array.from({ length: 8 }, async () => {
        for (let name = names.pop(); name; name = names.pop())
          await minio.put(`lake/many/${name}`, tiny);
      }),
    );
    expect(await rows("SELECT sum(x) FROM 's3://lake/many/*.parquet'")).toEqual([['10']]);
    expect(proxy.passages.filter(({ url }) => url.includes('list-type'))).toHaveLength(2);
  });

  test.each([
    ['s3://lake/none.parquet', '58P01', 'file "s3://lake/none.parquet" does not exist'],
    ['s3://nowhere/a.parquet', '58P01', 'the bucket of'],
    ['s3://lake/days/*.parquet', '58P01', 'no files match'],
    ['s3://lake/days/../wide.parquet', '0A000', '".."'],
    ['s3:///a.parquet', '22023', 'bucket name'],
  ])('%s is explained', async (path, sqlState, text) => {
    const failure = await failureOf(rows(`SELECT * FROM '${path}'`));
    expect(failure).toEqual({ sqlState, text: expect.stringContaining(text) });
  });

  test('an empty object is called empty', async () => {
    await minio.put('lake/empty.parquet', '');
    expect((await failureOf(rows("FROM 's3://lake/empty.parquet'"))).text).toContain('is empty');
  });
});

describe('secrets', () => {
  test('a public bucket needs none, and a private one says that it does', async () => {
    await minio.createBucket('open', { open: true });
    await minio.put('open/a.parquet', tiny);
    await rows('DROP SECRET minio');
    expect(await rows("FROM 's3://open/*.parquet'")).toEqual([['1']]);
    expect(proxy.passages.map(({ headers }) => headers.authorization).join('')).toBe('');
    const failure = await failureOf(rows(WIDE_SUMMARY));
    expect(failure).toEqual({ sqlState: '42501', text: expect.stringContaining('CREATE SECRET') });
  });

  test('the longest scope wins, and its refusal names it but not its keys', async () => {
    await rows(
      `CREATE SECRET bad (TYPE s3, KEY_ID '${KEYS.accessKeyId}', SECRET 'hunter2', SCOPE 's3://lake/w')`,
    );
    const { text } = await failureOf(rows(WIDE_SUMMARY));
    expect(text).toMatch(/secret "bad": SignatureDoesNotMatch/);
    expect(text).not.toMatch(/hunter2|shoal-test-key/);
    expect(await rows("SELECT count(*) FROM 's3://lake/days/day=10/0.parquet'")).toEqual([
      ['9000'],
    ]);
    await rows('DROP SECRET bad');
    const plan = (await rows(`EXPLAIN ANALYZE ${WIDE_SUMMARY}`)).join('\n');
    expect(plan).toContain(`requests: ${WIDE_GROUPS}`);
    expect(plan).not.toContain(KEYS.secretAccessKey);
  });
});

describe('requests', () => {
  const DAYS = "'s3://lake/days/**/*.parquet'";

  test('fetch the column and the footer once, many at a time', async () => {
    proxy.delayMs = 100;
    expect(await rows(WIDE_SUMMARY)).toEqual(SUMMARY);
    const footer = wide.readUInt32LE(wide.length - 8);
    expect(footer).toBeGreaterThan(65536);
    expect(proxy.requests()).toBe(2 + WIDE_GROUPS);
    expect(proxy.bytes()).toBeLessThan(footer + WIDE_GROUPS * 300);
    expect(proxy.mostAtOnce).toBeGreaterThan(30);
  });

  test.each([
    [0, 2],
    [2, 6],
  ])('at read_ahead_depth %i are at most %i at once', async (depth, most) => {
    await rows(`SET read_ahead_depth = ${depth}`);
    proxy.delayMs = 2;
    expect(await rows(WIDE_SUMMARY)).toEqual(SUMMARY);
    expect(proxy.mostAtOnce).toBeLessThanOrEqual(most);
    expect(proxy.mostAtOnce).toBeGreaterThan(most / 2);
  });

  test('for neighbouring columns are merged', async () => {
    const query = (from) => `SELECT max(n), max(k), max(a), max(b), max(c), max(d) FROM ${from}`;
    expect(await rows(query("'s3://lake/wide.parquet'"))).toEqual(
      await oracle.rows(query(`(${WIDE})`)),
    );
    expect(proxy.requests()).toBeLessThan(WIDE_GROUPS);
  });

  test('are one for a small file, and none for a partition that is ruled out', async () => {
    expect(await rows(`SELECT min(n), max(n), count(h) FROM ${DAYS}`)).toEqual([
      ['90000', '449999', '360000'],
    ]);
    expect(proxy.requests()).toBe(1 + 8 + 40);
    proxy.reset();
    expect(await rows(`SELECT min(n) FROM ${DAYS} WHERE day = 12`)).toEqual([['108000']]);
    expect(proxy.requests()).toBe(1 + 8 + 1);
  });

  test('only check the version once the caches are warm, and a new version is seen', async () => {
    await rows('RESET ALL');
    for (const sql of [WIDE_SUMMARY, `SELECT sum(n) FROM ${DAYS}`]) {
      const first = await rows(sql);
      proxy.reset();
      expect(await rows(sql)).toEqual(first);
      expect(proxy.requests()).toBe(1);
    }
    for (const x of ['1', '2']) {
      await minio.put('lake/new.parquet', await fileOf(`SELECT ${x} AS x`));
      expect(await rows("FROM 's3://lake/new.parquet'")).toEqual([[x]]);
    }
  });

  test('serve a CSV file in ranges, and a compressed one in order', async () => {
    const csv = await fileOf(WIDE, '', 'wide.csv');
    await minio.put('lake/wide.csv', csv);
    await minio.put('lake/wide.csv.gz', gzipSync(csv, { level: 1 }));
    expect(await rows(summary("'s3://lake/wide.csv'"))).toEqual(SUMMARY);
    // The leader breaks off its sample, of which the sockets' buffers may by then hold 10 MiB more.
    const sample = proxy.passages.find(({ headers }) => `${headers.range}`.startsWith('bytes=0-'));
    expect(sample.bytes).toBeLessThan(csv.length / 2);
    expect(proxy.bytes() - sample.bytes).toBeLessThan(csv.length * 1.05);
    expect(await rows(summary("'s3://lake/wide.csv.gz'"))).toEqual(SUMMARY);
  });
});

describe('a file outside the sample', () => {
  const SUM = "SELECT sum(x) FROM read_parquet('s3://lake/drift/*.parquet'";
  async function drift(odd) {
    for (let n = 10; n < 30; n++) await minio.put(`lake/drift/${n}.parquet`, tiny);
    await minio.put('lake/drift/11.parquet', await fileOf(odd));
  }

  test.each([
    ["SELECT 'new' AS y, 2000000000 AS x", '2000000019'],
    ['SELECT 5::TINYINT AS X', '24'],
    ['SELECT NULL::INTEGER AS x', '19'],
  ])('is read if it fits: %s', async (odd, sum) => {
    await drift(odd);
    expect(await rows(`${SUM})`)).toEqual([[sum]]);
  });

  test.each([
    ['SELECT 5000000000 AS x', 'BIGINT in "s3://lake/drift/11.parquet"', '5000000019'],
    ['SELECT 1 AS y', 'not in "s3://lake/drift/11.parquet"', '19'],
  ])('is named if it does not: %s', async (odd, complaint, sum) => {
    await drift(odd);
    const { text } = await failureOf(rows(`${SUM})`));
    expect(text).toContain(complaint);
    expect(text).toContain('union_by_name');
    expect(await rows(`${SUM}, union_by_name = true)`)).toEqual([[sum]]);
  });
});

describe('faults', () => {
  const SLOW_DOWN = { status: 503, body: '<Error><Code>SlowDown</Code></Error>' };

  test.each([SLOW_DOWN, 'reset', 'short'])('%j now and then changes no answer', async (fault) => {
    proxy.fault = () => (proxy.requests() <= 2 || proxy.requests() % 9 === 0 ? fault : undefined);
    expect(await rows(WIDE_SUMMARY)).toEqual(SUMMARY);
    expect(proxy.requests()).toBeGreaterThan(WIDE_GROUPS + 4);
    let faults = 0;
    proxy.fault = ({ url }) => (url.includes('list-type') && faults++ < 2 ? fault : undefined);
    expect(await rows("SELECT count(*) FROM 's3://lake/days/*/*.parquet'")).toEqual([['360000']]);
  });

  test('a stalled request is made again', async () => {
    let seen = 0;
    proxy.fault = ({ url }) => (url.includes('wide') && ++seen === 50 ? 'stall' : undefined);
    expect(await rows(WIDE_SUMMARY)).toEqual(SUMMARY);
  });

  test('a store that stays down is given up on', async () => {
    proxy.fault = () => SLOW_DOWN;
    await rows('SET query_retries = 0');
    expect((await failureOf(rows(WIDE_SUMMARY))).text).toContain('in 8 attempts: SlowDown');
    await rows('RESET query_retries');
  });

  test('a file replaced at the same size in mid-query fails it', async () => {
    await minio.put('lake/moving.parquet', wide);
    let replaced: Promise<void> | undefined;
    proxy.fault = async () => {
      if (proxy.requests() < 10) return;
      replaced ??= minio.put('lake/moving.parquet', Buffer.from(wide).fill(0, 50000, 50008));
      await replaced;
    };
    const { text } = await failureOf(rows(summary("'s3://lake/moving.parquet'")));
    expect(text).toContain('"s3://lake/moving.parquet" changed while the query was running');
  });

  test.each([
    ['leader', 0],
    ['nodes', 2],
  ])('a cancel aborts the requests of the %s', async (_, passed) => {
    proxy.fault = () => (proxy.requests() > passed ? 'stall' : undefined);
    const connection = await cluster.connect();
    for (const sql of CACHES_OFF) await fetchAll(connection, sql);
    const canceler = new AbortController();
    const query = (async () => {
      const { batches } = await connection.query(WIDE_SUMMARY, [], canceler.signal);
      for await (const _ of batches);
    })();
    await vi.waitUntil(() => proxy.requests() > passed * 50, 4000);
    canceler.abort();
    await expect(query).rejects.toThrow(/cancel/i);
    // Well before they would time out.
    await vi.waitUntil(() => proxy.passages.every(({ open }) => !open), 2500);
  });
});
