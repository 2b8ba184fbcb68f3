import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';
import { dialledAddress, hostFacing, isLoopback, plainHost } from '../../shared/rpc/address.ts';
import { DEFAULT_DRAIN_TIMEOUT_MS } from '../../shared/rpc/cluster-protocol.ts';
import type { NodeStatus } from '../../shared/rpc/node-launch.ts';
import { readTls, type TlsFiles } from '../../shared/rpc/tls.ts';
import { dataRoot } from '../../shared/storage/data-root.ts';
import { requireSecrets } from '../access/environment.ts';
import { NodeProcess } from './node-process.ts';
import { type NodeOptions, sizeNode } from './node-size.ts';
import { nodeSecret, secretFromEnvironment } from './secret.ts';

export interface ComputeOptions extends NodeOptions, TlsFiles {
  readonly leader: string;
  readonly host: string;
  readonly port: number;
  readonly advertise?: string;
  readonly drainTimeoutMs?: number;
  readonly dataDir: string;
  /** If it is only the default, it is where to look for the secret and says no more. */
  readonly isDataGiven: boolean;
}

/** `shoal compute`. Gives 0 once a signal has stopped the node; throws if anything else ends it. */
export async function runComputeCommand(options: ComputeOptions): Promise<number> {
  const leader = dialledAddress(options.leader);
  const host = plainHost(options.host);
  if (!isLoopback(host)) requireSecrets(host, { SHOAL_CLUSTER_SECRET: secretFromEnvironment() });
  const settings = {
    host,
    port: options.port,
    advertise: await hostFacing(plainHost(options.advertise ?? host), leader),
    tls: readTls(options),
    ...sizeNode(options, 1),
    dataRoot: options.isDataGiven ? dataRoot(options.dataDir) : undefined,
    drainTimeoutMs: options.drainTimeoutMs ?? DEFAULT_DRAIN_TIMEOUT_MS,
    secret: await nodeSecret(options.dataDir),
  };
  const node = new NodeProcess(settings, narrator(leader));
  let isStopping = false;
  const stop = () => {
    isStopping = true;
    node.stop();
  };
  const drain = () => {
    if (isStopping) node.stop();
    else node.drain();
    isStopping = true;
  };
  process.once('SIGINT', stop).on('SIGTERM', drain);
  try {
    console.log(`ready exchange=${await node.join(leader)}`);
    throw await node.ended;
  } catch (error) {
    if (isStopping && error instanceof ShoalError) return 0;
    throw error;
  } finally {
    process.off('SIGINT', stop).off('SIGTERM', drain);
  }
}

/** Tells of a node that loses its leader and finds it again, and of each new obstacle between. */
function narrator(leader: string): (status: NodeStatus) => void {
  let obstacle: string | undefined;
  return (status) => {
    if (status.kind === 'cutOff' && status.reason !== obstacle) {
      obstacle = status.reason;
      log.warn(`${obstacle}; dialling again`);
    } else if (status.kind === 'joined' && obstacle !== undefined) {
      obstacle = undefined;
      log.warn(`rejoined the leader at ${leader}`);
    }
  };
}
