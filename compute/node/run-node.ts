import { setTimeout as sleep } from 'node:timers/promises';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { formatAddress } from '../../shared/rpc/address.ts';
import { backOffMs } from '../../shared/rpc/back-off.ts';
import { MAX_REDIAL_PAUSE_MS } from '../../shared/rpc/cluster-protocol.ts';
import { addHealthService } from '../../shared/rpc/health.ts';
import type { NodeSettings } from '../../shared/rpc/node-launch.ts';
import { Peers } from '../../shared/rpc/peers.ts';
import { createServer, listen } from '../../shared/rpc/server.ts';
import { Signer } from '../../shared/rpc/signer.ts';
import { startExecutor } from '../execute/start-executor.ts';
import { addExchangeService } from './exchange-service.ts';
import { LeaderLink } from './leader-link.ts';
import { Term } from './term.ts';

export interface NodeOwner {
  readonly leader: Promise<string>;
  /** Aborts when the node should finish its queries and leave. */
  readonly draining: AbortSignal;
  onJoined(address: string): void;
  /** The node has lost its place, or failed to get it back, and goes on trying. */
  onCutOff(reason: ShoalError): void;
}

/**
 * Works for a leader, and joins it again whenever they part. Resolves once the node has drained.
 * Rejects if it cannot join at first, or is refused for good.
 */
export async function runNode(settings: NodeSettings, owner: NodeOwner): Promise<void> {
  const { dataRoot } = settings;
  const { draining } = owner;
  const signer = new Signer(settings.secret);
  const peers = new Peers(signer, settings.tls);
  const server = createServer({ tls: settings.tls });
  let term: Term | undefined;
  addHealthService(server, () => term?.link.isJoined === true && !draining.aborted);
  const [executor, port] = await Promise.all([
    startExecutor({ ...settings, fetch: peers.fetch.bind(peers) }),
    listen(server, settings.host, settings.port),
  ]);
  process.once('exit', () => executor.node.spill.removeAll());
  const address = formatAddress(settings.advertise, port);
  addExchangeService(server, address, signer, {
    serve: (request, signal) => defined(term, 'term of a known node').serve(request, signal),
  });
  draining.addEventListener('abort', () => term?.link.leave());

  const leader = await owner.leader;
  const sent = { bytes: 0 };
  let hasJoined = false;
  for (let failures = 0; !draining.aborted; failures++) {
    term = new Term(new LeaderLink(leader, signer, settings.tls), {
      address,
      executor,
      peers,
      dataRoot,
      sent,
    });
    try {
      await term.link.handshake(address, settings);
      await term.obey(() => {
        hasJoined = true;
        failures = 0;
        owner.onJoined(address);
      });
    } catch (error) {
      if (draining.aborted) return;
      if (!(hasJoined && error instanceof ShoalError && error.isTransient)) throw error;
      owner.onCutOff(error);
    } finally {
      term.end();
    }
    await sleep(backOffMs(failures, MAX_REDIAL_PAUSE_MS));
  }
}
