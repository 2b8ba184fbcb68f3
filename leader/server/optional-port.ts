import { once } from 'node:events';
import type { Server } from 'node:net';
import { assert } from '../../shared/errors/assert.ts';
import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';
import { formatAddress } from '../../shared/rpc/address.ts';
import { listenFailure } from '../../shared/rpc/server.ts';

/** A port beside Flight's: PostgreSQL's, or that of HTTP. */
export interface OptionalPort {
  readonly port: number;
  /** With it, the leader does without a port that it cannot have. */
  onUnavailable?(error: ShoalError): void;
}

/** Gives the address that was bound, or undefined if the leader does without. */
export async function listenOn(
  server: Server,
  host: string,
  { port, onUnavailable }: OptionalPort,
): Promise<string | undefined> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const error = listenFailure(cause, formatAddress(host, port));
    if (!onUnavailable) throw error;
    onUnavailable(error);
    return undefined;
  }
  const bound = server.address();
  assert(bound instanceof Object, 'a TCP listener has a port');
  const address = formatAddress(host, bound.port);
  // A failure to accept, as for want of file descriptors, concerns one client.
  server.on('error', (err) => log.error('cannot accept a connection', { address, err }));
  return address;
}
