import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { startDaemon } from '../../harness/daemon.ts';
import { failureOf } from '../../harness/failure.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

/** More than the buffers between a node and a client hold. */
const ROWS = 400_000;

async function startLeader(nodes: number, ...args: string[]) {
  const leader = await startCluster({ nodes, slices: 1, args });
  onTestFinished(() => leader.stop());
  return leader;
}

/** Reads one batch of a long result. The function that it gives reads the rest, and counts all. */
async function beginReading(leader: TestCluster) {
  const sql = `SELECT n, repeat('x', 100) || n FROM generate_series(1, ${ROWS}) t(n)`;
  const batches = (await (await leader.connect()).query(sql)).batches[Symbol.asyncIterator]();
  let step = await batches.next();
  return async () => {
    let rows = 0;
    for (; !step.done; step = await batches.next()) rows += step.value.numRows;
    return rows;
  };
}

async function terminate(leader: TestCluster) {
  await leader.rows('SELECT 1');
  process.kill(leader.pid, 'SIGTERM');
  const isRefused = (error) => error.sqlState === '57P01';
  await until('it drains', () => leader.rows('SELECT 1').then(() => false, isRefused));
}

test('a draining leader finishes results and transactions, and refuses the rest', async () => {
  const leader = await startLeader(1, '--drain-timeout', '600');
  const finish = await beginReading(leader);
  const postgres = new pg.Client({ host: '127.0.0.1', port: leader.pgPort, user: 'admin' });
  await postgres.on('error', () => {}).connect();
  await postgres.query('BEGIN');

  await terminate(leader);
  expect(await finish()).toBe(ROWS);
  await postgres.query('CREATE TABLE late AS SELECT 1 AS n');
  expect((await postgres.query('COMMIT')).command).toBe('COMMIT');
  expect(await leader.exited).toEqual([0, null]);
});

test.each([
  ['its time is up', '0.5', false],
  ['it is signalled again', '600', true],
])('a draining leader gives up when %s', async (_, seconds, isSignalledAgain) => {
  const leader = await startLeader(0, '--drain-timeout', seconds);
  const idle = await leader.connect();
  await fetchAll(idle, 'BEGIN');
  if (isSignalledAgain) await terminate(leader);
  process.kill(leader.pid, 'SIGTERM');
  expect(await leader.exited).toEqual([0, null]);
  expect((await failureOf(fetchAll(idle, 'COMMIT'))).sqlState).toBe('08006');
});

test('a node waits for a frozen leader, and drains before it leaves', async () => {
  const data = tempDir();
  const leader = await startLeader(0, '--data', data, '--heartbeat-timeout', '1');
  const flags = ['--leader', leader.address, '--slices', '1', '--data', data];
  const node = await startDaemon(['compute', ...flags, '--drain-timeout', '600']);
  onTestFinished(() => void node.child.kill('SIGINT'));
  const finish = await beginReading(leader);

  node.child.kill('SIGTERM');
  process.kill(leader.pid, 'SIGSTOP');
  await sleep(2000);
  process.kill(leader.pid, 'SIGCONT');
  expect(await finish()).toBe(ROWS);
  expect(await node.ended).toEqual({ status: 0, stderr: '' });
  await until('the leader says so', () => leader.output().includes(`${node.address} has left`));
});
