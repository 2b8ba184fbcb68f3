import { expect, onTestFinished, test } from 'vitest';
import { dial } from '../../../shared/rpc/client.ts';
import { addHealthService } from '../../../shared/rpc/health.ts';
import { createServer, listen } from '../../../shared/rpc/server.ts';

async function check(isServing: boolean, request: Buffer) {
  const server = createServer();
  addHealthService(server, () => isServing);
  const client = dial(`127.0.0.1:${await listen(server, '127.0.0.1', 0)}`);
  onTestFinished(() => {
    client.close();
    server.forceShutdown();
  });
  const asItIs = (bytes: Buffer) => bytes;
  return new Promise((resolve, reject) => {
    client.makeUnaryRequest(
      '/grpc.health.v1.Health/Check',
      asItIs,
      asItIs,
      request,
      (error, reply) => (error ? reject(error) : resolve([...reply])),
    );
  });
}

// In the standard's reply, field 1 is a varint: 1 for SERVING and 2 for NOT_SERVING.
test("a probe gets the answers of gRPC's health protocol", async () => {
  expect(await check(true, Buffer.alloc(0))).toEqual([0x08, 1]);
  expect(await check(false, Buffer.alloc(0))).toEqual([0x08, 2]);
});

test("a stranger's request is not read, so a large and malformed one is answered too", async () => {
  expect(await check(true, Buffer.alloc(8 * 2 ** 20, 0xff))).toEqual([0x08, 1]);
});
