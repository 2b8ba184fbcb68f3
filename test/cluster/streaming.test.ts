import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { textRows } from '../../leader/client/rows.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { failureOf } from '../harness/failure.ts';
import { residentMemory } from '../harness/memory.ts';

/** 100 million rows, and over 2 GB however narrowly they are held. */
const CROSS_JOIN = `SELECT l.i, r.i, l.i * 4294967296 + r.i, CAST(l.i AS DOUBLE) / r.i
  FROM generate_series(1, 10000) AS l(i), generate_series(1, 10000) AS r(i)`;

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 2 });
});
afterAll(() => cluster?.stop());

/** The most that the leader or any of its children has grown by, in MiB. */
function growthSince(before: Map<number, number>): number {
  const now = [...residentMemory(cluster.pid)];
  return Math.max(...now.map(([pid, size]) => size - (before.get(pid) ?? 0)));
}

async function expectClusterToAnswer() {
  const sql = 'SELECT count(DISTINCT i % 1000) FROM generate_series(1, 300000) AS g(i)';
  expect(await cluster.rows(sql)).toEqual([['1000']]);
}

test('a stalled reader holds a 100M-row cross join in level memory', async () => {
  await expectClusterToAnswer();
  const atStart = residentMemory(cluster.pid);
  expect(atStart.size).toBeGreaterThanOrEqual(2);

  const controller = new AbortController();
  const connection = await cluster.connect();
  const result = await connection.query(CROSS_JOIN, [], controller.signal);
  const batches = result.batches[Symbol.asyncIterator]();
  const read = async (rows: number) => {
    for (let seen = 0; seen < rows; ) seen += (await batches.next()).value.numRows;
  };

  await read(1);
  let quietSamples = 0;
  while (quietSamples < 4) {
    const before = residentMemory(cluster.pid);
    await sleep(300);
    quietSamples = growthSince(before) < 1 ? quietSamples + 1 : 0;
    expect(growthSince(atStart)).toBeLessThan(250);
  }

  // The stalled query holds no slice, and it goes on when its reader does.
  await expectClusterToAnswer();
  await read(3_000_000);
  expect(growthSince(atStart)).toBeLessThan(400);

  controller.abort();
  expect((await failureOf(read(100_000_000))).sqlState).toBe('57014');
  await expectClusterToAnswer();
});

test('a LIMIT stops a join that would never end', async () => {
  const sql = `SELECT l.i + r.i FROM generate_series(1, 1000000000) AS l(i),
    generate_series(1, 100000) AS r(i) LIMIT 3`;
  expect(await cluster.rows(sql)).toHaveLength(3);
  await expectClusterToAnswer();
});

test('cancelling stops a query that has produced no row', async () => {
  const sql = `SELECT max(l.i % r.i) FROM generate_series(1, 1000000000) AS l(i),
    generate_series(1, 100000) AS r(i)`;
  const connection = await cluster.connect();
  const running = connection
    .query(sql, [], AbortSignal.timeout(300))
    .then((result) => result.batches[Symbol.asyncIterator]().next());
  expect((await failureOf(running)).sqlState).toBe('57014');
  await expectClusterToAnswer();
});

test('a failure after rows have left reaches the client as an error', async () => {
  const connection = await cluster.connect();
  const result = await connection.query(
    'SELECT i, 1 / (i - 4000000) FROM generate_series(1, 4000000) AS g(i)',
  );
  let rows = 0;
  const reading = async () => {
    for await (const batch of result.batches) rows += batch.numRows;
  };
  expect((await failureOf(reading())).sqlState).toBe('22012');
  expect(rows).toBeGreaterThan(0);
});

test('a sorted result of many batches arrives whole and in order', async () => {
  const connection = await cluster.connect();
  const result = await connection.query(
    'SELECT i * 7919 % 200003 AS n FROM generate_series(1::BIGINT, 200002) AS g(i) ORDER BY n DESC',
  );
  // Multiplying by 7919 permutes the numbers below a prime.
  let next = 200_002;
  for await (const [n] of textRows(result)) if (n !== `${next--}`) expect.fail(`${n} is misplaced`);
  expect(next).toBe(0);
});
