import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { loopbackAddress, loopbackHost } from '../../shared/rpc/address.ts';
import { dataRoot } from '../../shared/storage/data-root.ts';
import { NodeProcess, shareOfMachine } from './node-process.ts';
import { nodeSecret } from './secret.ts';

export interface ComputeOptions {
  readonly leader: string;
  readonly slices?: number;
  readonly host: string;
  readonly port: number;
  readonly advertise?: string;
  readonly dataDir: string;
  /** If it is only the default, it is where to look for the secret and says no more. */
  readonly isDataGiven: boolean;
}

/** `shoal compute`. Gives 0 once a signal has stopped the node; throws if anything else ends it. */
export async function runComputeCommand(options: ComputeOptions): Promise<number> {
  const leader = loopbackAddress(options.leader);
  const share = shareOfMachine(1);
  const node = new NodeProcess({
    host: loopbackHost(options.host),
    port: options.port,
    advertise: loopbackHost(options.advertise ?? options.host),
    slices: options.slices ?? share.slices,
    memoryBytes: share.memoryBytes,
    dataRoot: options.isDataGiven ? dataRoot(options.dataDir) : undefined,
    secret: await nodeSecret(options.dataDir),
  });
  let isStopping = false;
  const stop = () => {
    isStopping = true;
    node.stop();
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  try {
    console.log(`ready exchange=${await node.join(leader)}`);
    throw await node.ended;
  } catch (error) {
    if (isStopping && error instanceof ShoalError) return 0;
    throw error;
  } finally {
    process.off('SIGINT', stop).off('SIGTERM', stop);
  }
}
