import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { shoal } from '../harness/cli.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { startDaemon } from '../harness/daemon.ts';
import { tempDir } from '../harness/temp.ts';

const SUM =
  'SELECT count(*), sum(n) FROM (SELECT DISTINCT n FROM generate_series(1, 300000) t(n)) d';

const dataDir = tempDir();
let leader: TestCluster;
let compute: string[];

beforeAll(async () => {
  leader = await startCluster({ nodes: 0, slices: 1, args: ['--data', dataDir] });
  compute = ['compute', '--leader', leader.address, '--slices', '1', '--data', dataDir];
});
afterAll(() => leader.stop());

/** One message, perhaps with its hint, and no noise from gRPC. */
function expectRefusal({ status, stderr }, reason) {
  expect(stderr).toMatch(reason);
  expect(stderr.trim().split('\n').slice(1).join('\n')).toMatch(/^(hint: .*)?$/i);
  expect(status).toBe(1);
}

describe.concurrent('a node is refused', () => {
  test('with the wrong secret', async () => {
    const result = await shoal(compute, { env: { SHOAL_CLUSTER_SECRET: 'wrong' } });
    expectRefusal(result, "refused this node: its cluster secret is not the leader's");
  });

  test('with no secret', async () => {
    expectRefusal(await shoal([...compute, '--data', tempDir()]), 'there is no cluster secret');
  });

  test('of another build', async () => {
    const copy = tempDir();
    for (const name of ['dist', 'package.json'])
      cpSync(name, join(copy, name), { recursive: true });
    symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
    writeFileSync(join(copy, 'dist/build.json'), '{"id":"other"}');
    const args = [join(copy, 'dist/leader/cli/main.js'), ...compute];
    const { code, stderr } = await promisify(execFile)(process.execPath, args, { env: {} }).catch(
      (error) => error,
    );
    expectRefusal({ status: code, stderr }, 'refused this node: it is build other of Shoal');
  });

  test('where it cannot be reached', async () => {
    const elsewhere = process.platform === 'linux' ? '127.0.0.2' : '::1';
    const stranger = createServer((socket) => socket.destroy());
    await once(stranger.listen(0, elsewhere), 'listening');
    const port = `${stranger.address().port}`;
    const result = await shoal([...compute, '--advertise', elsewhere, '--port', port]);
    stranger.close();
    expectRefusal(result, 'refused this node: the leader cannot reach it at');
  });
});

describe.concurrent.each(['serve', 'compute'])('shoal %s does not start', (name) => {
  const command = () => (name === 'serve' ? ['serve', '--nodes', '1', '--data', dataDir] : compute);

  test('on a port in use', async () => {
    const result = await shoal([...command(), '--port', leader.address.split(':')[1]]);
    expectRefusal(result, `cannot listen on ${leader.address}: the port is already in use`);
  });

  test('off loopback, without secrets', async () => {
    expectRefusal(await shoal([...command(), '--host', '0.0.0.0']), 'not loopback, needs');
  });
});

test('a query with no nodes is an error', async () => {
  await expect(leader.rows(SUM)).rejects.toThrow('the cluster has none');
});

test('nodes join, and fail a query that they die in once it has sent rows', async () => {
  const [doomed, survivor] = await Promise.all([startDaemon(compute), startDaemon(compute)]);
  expect(await leader.rows(SUM)).toEqual([['300000', '45000150000']]);

  const connection = await leader.connect();
  const endless = await connection.query('SELECT * FROM generate_series(1, 10000000000)');
  await expect(async () => {
    for await (const _ of endless.batches) doomed.child.kill('SIGKILL');
  }).rejects.toThrow(`compute node ${doomed.address} was lost`);

  await vi.waitFor(() => expect(leader.output()).toContain(`${doomed.address} was lost`));
  expect(await leader.rows(SUM)).toEqual([['300000', '45000150000']]);

  survivor.child.kill('SIGTERM');
  expect(await survivor.ended).toEqual({ status: 0, stderr: '' });
});
