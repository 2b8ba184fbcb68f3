import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addExchangeService } from '../../../compute/node/exchange-service.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { dial, receive } from '../../../shared/rpc/client.ts';
import { EXCHANGE } from '../../../shared/rpc/cluster-protocol.ts';
import { Peers } from '../../../shared/rpc/peers.ts';
import { createServer, listen } from '../../../shared/rpc/server.ts';
import { Signer } from '../../../shared/rpc/signer.ts';

const MEGABYTE = { batch: new Uint8Array(2 ** 20), morsel: '' };

/** An exchange port in this process, whose rows come from `serve`. */
async function exchangePort(serve) {
  const signer = new Signer('right');
  const server = createServer();
  const address = `127.0.0.1:${await listen(server, '127.0.0.1', 0)}`;
  addExchangeService(server, address, signer, { serve });
  const peers = new Peers(signer);
  onTestFinished(() => {
    peers.close();
    server.forceShutdown();
  });
  expect(await peers.probe(address)).toBe(true);
  const fetch = (query = 'q', signal = new AbortController().signal) =>
    peers.fetch(address, { kind: 'buffer', query, buffer: 1 }, signal);
  return { server, address, peers, fetch };
}

async function* oneThenSilence(_request, signal) {
  yield MEGABYTE;
  await once(signal, 'abort');
}

test('a message far past the default limit of gRPC arrives whole', async () => {
  const batch = Buffer.alloc(40 * 2 ** 20, 'shoal');
  const { fetch } = await exchangePort(async function* () {
    yield { batch, morsel: 'm' };
  });
  const messages = [];
  for await (const message of fetch()) messages.push([message.morsel, batch.equals(message.batch)]);
  expect(messages).toEqual([['m', true]]);
});

test('a stalled reader pauses its own producer and no other, and frees it by leaving', async () => {
  let produced = 0;
  let isFreed = false;
  const { fetch } = await exchangePort(async function* ({ query }) {
    if (query === 'short') return yield* Array(30).fill(MEGABYTE);
    try {
      for (; ; produced++) yield MEGABYTE;
    } finally {
      isFreed = true;
    }
  });
  const stalled = fetch('endless');
  await stalled.next();
  await sleep(300);
  let received = 0;
  for await (const _ of fetch('short')) received++;
  expect(received).toBe(30);
  expect(produced).toBeLessThan(30);
  await stalled.return();
  await vi.waitFor(() => expect(isFreed).toBe(true));
});

test('an error after some rows reaches the reader whole', async () => {
  const message = 'long '.repeat(10_000);
  const { fetch } = await exchangePort(async function* () {
    yield MEGABYTE;
    throw new ShoalError('outOfMemory', message);
  });
  const rows = fetch();
  await rows.next();
  await expect(rows.next()).rejects.toMatchObject({ condition: 'outOfMemory', message });
});

test('aborting throws the reason and reaches the producer', async () => {
  const serve = vi.fn(oneThenSilence);
  const { fetch } = await exchangePort(serve);
  const controller = new AbortController();
  const rows = fetch('q', controller.signal);
  await rows.next();
  const waiting = rows.next();
  controller.abort(new Error('enough'));
  await expect(waiting).rejects.toThrow('enough');
  await vi.waitFor(() => expect(serve.mock.calls[0][1].aborted).toBe(true));
});

test('a closed connection is an error, not an early end', async () => {
  const { fetch, server, address } = await exchangePort(oneThenSilence);
  const rows = fetch();
  await rows.next();
  server.forceShutdown();
  await expect(rows.next()).rejects.toMatchObject({
    condition: 'connectionFailure',
    message: `compute node ${address} was lost: its connection closed`,
  });
});

test('forgetting a silent node fails fetches from it, now and later', async () => {
  const { fetch, peers, address } = await exchangePort(oneThenSilence);
  const rows = fetch();
  await rows.next();
  const waiting = rows.next();
  peers.forget(address);
  await expect(waiting).rejects.toThrow('it has left the cluster');
  await expect(fetch().next()).rejects.toThrow('it has left the cluster');
});

test('the port serves nobody who lacks the secret', async () => {
  const serve = vi.fn(oneThenSilence);
  const { address } = await exchangePort(serve);
  const outsider = new Peers(new Signer('wrong'));
  const client = dial(address);
  onTestFinished(() => {
    outsider.close();
    client.close();
  });
  expect(await outsider.probe(address)).toBe(false);
  const { path, requestSerialize, responseDeserialize } = EXCHANGE.fetch;
  const unsigned = client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, {});
  await expect(receive(unsigned).next()).rejects.toThrow('UNAUTHENTICATED');
  expect(serve).not.toHaveBeenCalled();
});
