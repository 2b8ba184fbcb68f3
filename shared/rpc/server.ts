import { promisify } from 'node:util';
import {
  logVerbosity,
  Server,
  ServerCredentials,
  type ServerWritableStream,
  setLogVerbosity,
} from '@grpc/grpc-js';
import { ShoalError } from '../errors/shoal-error.ts';
import { formatAddress } from './address.ts';

/** Bounds what a caller can make a server hold. Rows and tasks flow the other way, unbounded. */
const MAX_REQUEST_BYTES = 256 * 2 ** 20;

const BIND_FAILURES = new Map([
  ['EADDRINUSE', 'the port is already in use'],
  ['EACCES', 'permission denied'],
  ['EADDRNOTAVAIL', 'this machine has no such address'],
]);

export function createServer(): Server {
  // grpc-js would print the failures that it also returns.
  setLogVerbosity(logVerbosity.NONE);
  // Channelz stays on: without it, `forceShutdown` leaves connections open.
  return new Server({ 'grpc.max_receive_message_length': MAX_REQUEST_BYTES });
}

/** Gives the port that was bound. */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  const address = formatAddress(host, port);
  try {
    return await promisify(server.bindAsync).call(
      server,
      address,
      ServerCredentials.createInsecure(),
    );
  } catch (error) {
    throw listenFailure(error, address);
  }
}

export function listenFailure(error: unknown, address: string): ShoalError {
  const code = /listen (E[A-Z]+)/.exec(String(error))?.[1] ?? '';
  const reason = BIND_FAILURES.get(code) ?? String(error);
  return new ShoalError('ioError', `cannot listen on ${address}: ${reason}`);
}

/** Aborts when the call is over, whichever side ended it. */
export function callSignal(call: { once(event: 'cancelled', listener: () => void): void }) {
  const controller = new AbortController();
  call.once('cancelled', () => controller.abort(CALL_ENDED));
  return controller.signal;
}

const CALL_ENDED = new ShoalError('queryCanceled', 'the query was canceled');

/** Resolves once the transport has taken the message, or the call is over. */
export function send<Message>(
  call: Pick<ServerWritableStream<unknown, Message>, 'cancelled' | 'write'> & NodeJS.EventEmitter,
  message: Message,
): Promise<void> {
  if (call.cancelled) return Promise.resolve();
  return new Promise((resolve) => {
    const settle = () => {
      call.off('cancelled', settle);
      resolve();
    };
    // The write's callback is never called if the reader leaves.
    call.on('cancelled', settle);
    call.write(message, settle);
  });
}
