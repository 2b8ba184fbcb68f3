import { once } from 'node:events';
import * as http2 from 'node:http2';
import { createConnection } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addExchangeService } from '../../../compute/node/exchange-service.ts';
import { EXCHANGE } from '../../../shared/rpc/cluster-protocol.ts';
import { ConnectionLimit } from '../../../shared/rpc/connection-limit.ts';
import { Peers } from '../../../shared/rpc/peers.ts';
import { createServer, listen } from '../../../shared/rpc/server.ts';
import { Signer } from '../../../shared/rpc/signer.ts';

test('a connection past the limit is closed, and so is one that never logs in', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const signer = new Signer('secret');
  const server = createServer({ connections: new ConnectionLimit(2) });
  const [member, late] = [new Peers(signer), new Peers(signer)];
  onTestFinished(() => {
    for (const peers of [member, late]) peers.close();
    server.forceShutdown();
    vi.useRealTimers();
  });
  const port = await listen(server, '127.0.0.1', 0);
  const address = `127.0.0.1:${port}`;
  addExchangeService(server, address, signer, { serve: () => [] });
  const knock = () => createConnection(port, '127.0.0.1');

  expect(await member.probe(address)).toBe(true);
  const idle = knock();
  await once(idle, 'data');
  expect(await knock().toArray()).toEqual([]);

  vi.advanceTimersByTime(60_000);
  await once(idle, 'close');
  expect(await late.probe(address)).toBe(true);
  // The member has kept its place.
  expect(await knock().toArray()).toEqual([]);
});

test('a stranger is cut off after some refused calls', async () => {
  const server = createServer();
  const address = `127.0.0.1:${await listen(server, '127.0.0.1', 0)}`;
  addExchangeService(server, address, new Signer('secret'), { serve: () => [] });
  const client = http2.connect(`http://${address}`).on('error', () => {});
  onTestFinished(() => server.forceShutdown());
  const headers = {
    ':method': 'POST',
    ':path': EXCHANGE.probe.path,
    'content-type': 'application/grpc',
  };
  const answer = () =>
    new Promise((resolve) => {
      client
        .request(headers)
        .on('response', resolve)
        .on('error', () => {})
        .on('close', resolve);
    });
  for (let call = 0; call < 32; call++)
    expect(await answer()).toMatchObject({ 'grpc-status': '16' });
  expect(await answer()).toBeUndefined();
});
