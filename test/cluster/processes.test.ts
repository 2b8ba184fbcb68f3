import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { shoal } from '../harness/cli.ts';
import { startDaemon } from '../harness/daemon.ts';
import { tempDir } from '../harness/temp.ts';

const serve = () =>
  startDaemon(['serve', '--nodes', '1', '--slices', '1', '--port', '0', '--data', tempDir()]);

test.concurrent('SIGTERM stops a leader and its children quietly', async () => {
  const { child, ended } = await serve();
  child.kill('SIGTERM');
  expect(await ended).toEqual({ status: 0, stderr: '' });
});

test.concurrent('no child outlives a leader that is killed', async () => {
  const { child, ended } = await serve();
  child.kill('SIGKILL');
  expect((await ended).stderr).toContain('the process that started it is gone');
});

test.concurrent('proxy settings do not divert cluster traffic', async () => {
  let connections = 0;
  const proxy = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const env = { grpc_proxy: url, https_proxy: url, http_proxy: url, no_proxy: '' };
  const sql = 'SELECT count(DISTINCT n) AS n FROM generate_series(1, 300000) t(n)';
  const result = await shoal(['sql', '--nodes', '2', '--format', 'csv', '-c', sql], { env });
  proxy.close();
  expect(result).toEqual({ status: 0, stdout: 'n\n300000\n', stderr: '' });
  expect(connections).toBe(0);
});
