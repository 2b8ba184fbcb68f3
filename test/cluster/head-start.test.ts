import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { AUDITED, leaksIn } from '../harness/audit.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';

let cluster: TestCluster;
beforeAll(async () => {
  const args = ['--log-level', 'debug'];
  cluster = await startCluster({ nodes: 1, slices: 2, args, env: AUDITED });
});
afterAll(() => cluster.stop());

/** Its second stream groups by a column of the first's rows, and is compiled for their range. */
const groupedBy = (key: string, total = 'sum(n)') => `
  SELECT ${total} FROM (
    SELECT r, count(*) AS n
    FROM generate_series(1, 50000) AS s(j)
    JOIN (SELECT i, ${key} AS r FROM generate_series(1, 5) AS g(i)) AS b ON j % 5 + 1 = i
    GROUP BY r
  ) AS groups`;

/** The answer, and what the node logged of the query's streams. */
async function run(sql: string) {
  const before = cluster.output().length;
  const rows = await cluster.rows(sql);
  const logged = () =>
    Array.from(
      cluster
        .output()
        .slice(before)
        .matchAll(/"stream (began|ended)"/g),
      ([, it]) => it,
    );
  const count = (event: string) => logged().filter((each) => each === event).length;
  await vi.waitFor(() => {
    expect(count('began')).toBeGreaterThan(1);
    expect(count('ended')).toBe(count('began'));
  });
  return { rows, events: logged() };
}

test('a later run sends the node its next stream before the first has ended', async () => {
  const sql = groupedBy('i * 7');
  const first = await run(sql);
  expect(first).toEqual({ rows: [['50000']], events: ['began', 'ended', 'began', 'ended'] });
  // On a busy machine, so short a stream may end while the next is still on its way.
  const orders = [];
  for (let turn = 0; turn < 5; turn++) {
    const { rows, events } = await run(sql);
    expect(rows).toEqual([['50000']]);
    orders.push(events);
  }
  expect(orders).toContainEqual(['began', 'began', 'ended', 'ended']);
});

test('a stream that was sent ahead is dropped if the one before saves other values', async () => {
  const sql = groupedBy('CAST(floor(random() * 100000) AS INTEGER)');
  await run(sql);
  for (let turn = 0; turn < 8; turn++) {
    const { rows, events } = await run(sql);
    expect(rows).toEqual([['50000']]);
    expect(events).toHaveLength(6);
  }
  expect(leaksIn(cluster.output())).toEqual([]);
});

test('an error in a stream that was sent ahead is the error of the query', async () => {
  const sql = groupedBy('i', 'sum(1 / (n - 10000))');
  for (let turn = 0; turn < 3; turn++) {
    await expect(cluster.rows(sql)).rejects.toThrow('division by zero');
  }
});
