// What a query may take of a node, and whose statements a user may see and stop.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { sizeNode } from '../../leader/cluster/node-size.ts';
import { RunAccount } from '../../leader/workload/run-account.ts';
import { fetchAll, startCluster, type TestCluster } from '../harness/cluster.ts';
import { openOracle } from '../harness/duckdb.ts';
import { failureOf } from '../harness/failure.ts';
import { tempDir } from '../harness/temp.ts';

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 2 });
});
afterAll(() => cluster?.stop());

async function session(user: string, ...statements: string[]) {
  const connection = await cluster.connect({ user });
  const run = async (sql: string) => (await fetchAll(connection, sql)).rows;
  for (const sql of statements) await run(sql);
  return run;
}

test('SET threads caps the slices that run a segment', async () => {
  const usesSeveralSlices = async (threads: number) => {
    const run = await session('admin', `SET threads = ${threads}`);
    const plan = await run(
      'EXPLAIN ANALYZE SELECT max(i % 7) FROM generate_series(1, 50000000) g(i)',
    );
    const [, all, busiest] = /([\d.]+) ms over all slices, ([\d.]+) ms/.exec(plan.join('\n'));
    return all !== busiest;
  };
  expect(await usesSeveralSlices(2)).toBe(true);
  expect(await usesSeveralSlices(1)).toBe(false);
});

test('more threads than slices raises the requests in flight', async () => {
  const file = join(tempDir(), 'groups.parquet');
  const oracle = await openOracle();
  await oracle.run(`COPY (SELECT i, md5(i::VARCHAR) AS padding FROM range(600 * 2048) AS r(i))
    TO '${file}' (ROW_GROUP_SIZE 2048)`);
  oracle.close();
  const bytes = readFileSync(file);

  // Requests are held until no more come, so that the most held is the most that a scan will send.
  const held: (() => void)[] = [];
  let mostHeld = 0;
  const lull = setTimeout(() => {
    mostHeld = Math.max(mostHeld, held.length);
    for (const answer of held.splice(0)) answer();
  }, 250);
  const server = createServer(({ headers }, response) => {
    const [, first, last] = /(\d*)-(\d*)/.exec(headers.range);
    const start = first ? Number(first) : Math.max(bytes.length - Number(last), 0);
    const part = bytes.subarray(start, first && last ? Number(last) + 1 : undefined);
    const range = `bytes ${start}-${start + part.length - 1}/${bytes.length}`;
    held.push(() => response.writeHead(206, { 'content-range': range, etag: '"1"' }).end(part));
    lull.refresh();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const inFlight = async (threads: number) => {
    mostHeld = 0;
    const settings = [`SET threads = ${threads}`, 'SET enable_external_file_cache = false'];
    const run = await session('admin', ...settings);
    const url = `http://127.0.0.1:${server.address().port}/groups.parquet`;
    expect(await run(`SELECT count(*) FROM '${url}' WHERE i % 2 = 0`)).toEqual([[`${300 * 2048}`]]);
    return mostHeld;
  };
  expect(await inFlight(2)).toBeLessThanOrEqual(128);
  expect(await inFlight(128)).toBeGreaterThan(128);
});

test("the estimate sets a query's slices, and its grant for state and for reading ahead", async () => {
  const statement = {
    submission: { memoryLimitBytes: Infinity, threads: 0 },
    admit: async (_, bytes) => ({ bytes }),
  };
  const limitsOf = async (estimate) =>
    (await RunAccount.open(statement, estimate, [{ slices: 16 }, { slices: 16 }])).limits;
  expect(await limitsOf({ sliceSeconds: 0, peakBytes: 1000, scanBytes: 0 })).toEqual({
    threads: 2,
    grantBytes: 1500,
  });
  expect(await limitsOf({ sliceSeconds: 0.011, peakBytes: 1000, scanBytes: 3200 })).toEqual({
    threads: 6,
    grantBytes: 1600,
  });
  expect(await limitsOf({ sliceSeconds: 60, peakBytes: 0, scanBytes: 1e12 })).toEqual({
    threads: undefined,
    grantBytes: 256e6,
  });
});

test("without --memory-limit, nodes share three quarters of their container's memory", () => {
  const container = vi.spyOn(process, 'constrainedMemory').mockReturnValue(2e9);
  onTestFinished(() => container.mockRestore());
  const { memoryBytes, otherBytes } = sizeNode({ slices: 1 }, 2);
  expect((memoryBytes + otherBytes) / 750e6).toBeCloseTo(1, 5);
});

test("a user can neither see nor cancel another's statement", async () => {
  const admin = await session('admin', 'CREATE USER ann', 'CREATE USER bob');
  const [ann, annAgain, bob] = await Promise.all(
    ['ann', 'ann', 'bob'].map((user) => session(user)),
  );
  const failure = failureOf(
    ann(`/* endless */ SELECT max(l.i % r.i)
      FROM generate_series(1, 1000000000) AS l(i), generate_series(1, 100000) AS r(i)`),
  );
  const listed = `SELECT query_id FROM sys_query_history WHERE query_text LIKE '/* endless%'`;
  await expect.poll(() => admin(listed), { timeout: 30_000 }).toHaveLength(1);
  const [[id]] = await annAgain(listed);
  expect(await bob(listed)).toEqual([]);
  expect((await failureOf(bob(`CANCEL ${id}`))).sqlState).toBe('42501');
  await annAgain(`CANCEL ${id}`);
  expect((await failure).sqlState).toBe('57014');
});
