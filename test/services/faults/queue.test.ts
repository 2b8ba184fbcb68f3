import { expect, onTestFinished, test } from 'vitest';
import { fetchAll, startCluster } from '../../harness/cluster.ts';
import { startDaemon } from '../../harness/daemon.ts';
import { failureOf } from '../../harness/failure.ts';
import { nodesOf } from '../../harness/own-nodes.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

/** It is thought to keep billions of groups, and so is granted half of the long lane. */
const huge = (condition: string) => `SELECT DISTINCT l.i, r.i
  FROM generate_series(1, 1000000000) AS l(i), generate_series(1, 100000) AS r(i)
  WHERE ${condition}`;
/** As large by its estimate, and soon done. */
const QUICK = `SELECT count(*) FROM (SELECT i, count(*) FROM (
  SELECT i FROM generate_series(1, 3000000) AS g(i)) AS s GROUP BY i) AS t`;
/** Its table is thought to be large, and has two rows. */
const FLOOD = `SELECT i, j FROM generate_series(1, 1000000000) AS l(i)
  JOIN generate_series(1, 9000000) AS r(j) ON i % 2 = j % 2 WHERE j % 9000000 < 2`;

async function startLeader(nodes: number, ...args: string[]) {
  const leader = await startCluster({ nodes, slices: 1, args });
  onTestFinished(() => leader.stop());
  const idsOf = async (status: string) =>
    (
      await leader.rows(`SELECT query_id FROM sys_query_history
        WHERE status = '${status}' AND query_text NOT LIKE '%sys_query_history%'`)
    ).flat();
  const have = (count: number, status: string) =>
    until(`${count} are ${status}`, async () => (await idsOf(status)).length === count);
  return { ...leader, have };
}

test('cursors that nobody reads let the queue move, and can still be read', async () => {
  const leader = await startLeader(1, '--memory-limit', '300MB');
  const idle = await leader.connect();
  await fetchAll(idle, 'BEGIN');
  for (const name of ['a', 'b']) {
    await fetchAll(idle, `DECLARE ${name} CURSOR FOR ${FLOOD}`);
    await fetchAll(idle, `FETCH 1 FROM ${name}`);
  }
  const waiting = fetchAll(await leader.connect(), QUICK);
  await leader.have(1, 'queued');
  expect((await waiting).rows).toEqual([['3000000']]);
  expect((await fetchAll(idle, 'FETCH 20000 FROM a')).rows).toHaveLength(20_000);
});

test('a query that loses a node in the queue needs no retry', async () => {
  const leader = await startLeader(2, '--memory-limit', '300MB', '--set', 'query_retries=0');
  const run = async (sql: string) => fetchAll(await leader.connect(), sql);
  const running = [1, 2].map(() => failureOf(run(huge('l.i % r.i < 0'))));
  await leader.have(2, 'running');
  const waiting = run(QUICK);
  await leader.have(1, 'queued');
  process.kill(nodesOf(leader.pid)[0], 'SIGKILL');
  for (const failure of running) expect((await failure).sqlState).toBe('08006');
  expect((await waiting).rows).toEqual([['3000000']]);
});

test('rows that the leader made before a node was there are not sent twice', async () => {
  const data = tempDir();
  const leader = await startLeader(0, '--data', data);
  const flags = ['--leader', leader.address, '--slices', '1', '--data', data];
  const sql = `WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL
    SELECT n + 1 FROM r JOIN generate_series(1, 2) AS g(i) ON i = n) SELECT n FROM r`;
  const connection = await leader.connect();
  const outcome = fetchAll(connection, sql).then(
    ({ rows }) => rows.join(),
    (error) => error.sqlState,
  );
  const node = await startDaemon(['compute', ...flags]);
  onTestFinished(() => void node.child.kill('SIGINT'));
  expect(['1,2,3', '08006']).toContain(await outcome);
});
