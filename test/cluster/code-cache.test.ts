import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../harness/cluster.ts';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1 });
});
afterAll(() => cluster.stop());

test('another connection, with other literals, compiles nothing', async () => {
  const sumAbove = async (bound) =>
    fetchAll(
      await cluster.connect(),
      `SELECT sum(n) FROM generate_series(1, 100) t(n) WHERE n > ${bound}`,
    );
  const first = await sumAbove(50);
  const second = await sumAbove(60);
  expect([first.rows, second.rows]).toEqual([[['3775']], [['3220']]]);
  expect(first.statistics.segmentsCompiled).toBeGreaterThan(0);
  expect(second.statistics).toMatchObject({
    segmentsCompiled: 0,
    segmentsReused: first.statistics.segmentsCompiled + first.statistics.segmentsReused,
  });
});

test('enable_code_cache = false compiles every time, on that connection alone', async () => {
  const sql = 'SELECT max(n % 7) FROM generate_series(1, 100) t(n)';
  await cluster.query(sql);
  const bypassing = await cluster.connect();
  await fetchAll(bypassing, 'SET enable_code_cache = false');
  for (let run = 0; run < 2; run++) {
    const { rows, statistics } = await fetchAll(bypassing, sql);
    expect(rows).toEqual([['6']]);
    expect(statistics.segmentsCompiled).toBeGreaterThan(0);
    expect(statistics.segmentsReused).toBe(0);
  }
  expect((await cluster.query(sql)).statistics.segmentsCompiled).toBe(0);
});
