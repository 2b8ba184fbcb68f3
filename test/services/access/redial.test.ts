import { expect, onTestFinished, test } from 'vitest';
import { addExchangeService } from '../../../compute/node/exchange-service.ts';
import { Peers } from '../../../shared/rpc/peers.ts';
import { createServer, listen } from '../../../shared/rpc/server.ts';
import { Signer } from '../../../shared/rpc/signer.ts';
import { readTls } from '../../../shared/rpc/tls.ts';
import { makeCertificates } from '../../harness/certificates.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

test('a peer that is dialled again after a fault is dialled with TLS', async () => {
  const { cert, key, ca } = makeCertificates(tempDir());
  const tls = readTls({ tlsCert: cert, tlsKey: key, tlsCa: ca });
  const signer = new Signer('right');
  async function startNode(wantedPort: number) {
    const server = createServer({ tls });
    const port = await listen(server, '127.0.0.1', wantedPort);
    addExchangeService(server, `127.0.0.1:${port}`, signer, {});
    onTestFinished(() => server.forceShutdown());
    return { server, port };
  }
  const peers = new Peers(signer, tls);
  onTestFinished(() => peers.close());
  const { server, port } = await startNode(0);
  const probe = () => peers.probe(`127.0.0.1:${port}`);

  expect(await probe()).toBe(true);
  server.forceShutdown();
  expect(await probe()).toBe(false);
  await startNode(port);
  await until('the node is reached again', probe);
});
