import { once } from 'node:events';
import * as net from 'node:net';
import {
  logVerbosity,
  type Metadata,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptingCallInterface,
  type ServerWritableStream,
  type StatusObject,
  setLogVerbosity,
} from '@grpc/grpc-js';
import { ShoalError } from '../errors/shoal-error.ts';
import { formatAddress } from './address.ts';
import { ConnectionLimit } from './connection-limit.ts';
import { SOCKET_OPTIONS } from './socket-options.ts';
import type { TlsSettings } from './tls.ts';

/** Bounds what a caller can make a server hold. Rows and tasks flow the other way, unbounded. */
const MAX_REQUEST_BYTES = 256 * 2 ** 20;

/** Each may leave a window of unread bytes behind, or a password to hash. */
const MAX_CALLS_BEFORE_LOGIN = 32;

const BIND_FAILURES = new Map([
  ['EADDRINUSE', 'the port is already in use'],
  ['EACCES', 'permission denied'],
  ['EADDRNOTAVAIL', 'this machine has no such address'],
  ['ENOTFOUND', 'there is no such host'],
]);

/** What tells one client's calls from another's. */
export interface Caller {
  readonly metadata: Metadata;
  getPeer(): string;
}

/** Judges a call by its headers, before any of its messages is read. Gives the refusal, if any. */
export type Gate = (caller: Caller) => Pick<StatusObject, 'code' | 'details'> | undefined;

interface ServerOptions {
  /** With it, the server takes TLS alone. */
  readonly tls?: TlsSettings;
  readonly connections?: ConnectionLimit;
}

interface Connection {
  readonly socket: net.Socket;
  readonly place: { loggedIn(): void };
  callsLeft: number;
}

/** A gRPC server that accepts its sockets itself, so that its limits hold from the first byte. */
export class RpcServer extends Server {
  readonly tls?: TlsSettings;
  /** By a method's path. */
  readonly #gates = new Map<string, Gate>();
  /** By the peer's address. */
  readonly #connections = new Map<string, Connection>();
  readonly #sockets = new Set<net.Socket>();
  readonly #listener: net.Server;

  constructor({ tls, connections = new ConnectionLimit() }: ServerOptions) {
    // Channelz stays on: without it, `forceShutdown` leaves connections open.
    super({
      'grpc.max_receive_message_length': MAX_REQUEST_BYTES,
      interceptors: [({ path }, call) => this.#intercept(path, call)],
    });
    this.tls = tls;
    const injector = this.createConnectionInjector(credentialsOf(tls));
    this.#listener = net.createServer(SOCKET_OPTIONS, (socket) => {
      const place = connections.admit(socket);
      if (!place) return void socket.destroy();
      const peer = `${socket.remoteAddress}:${socket.remotePort}`;
      this.#connections.set(peer, { socket, place, callsLeft: MAX_CALLS_BEFORE_LOGIN });
      this.#sockets.add(socket);
      socket.on('error', () => {});
      socket.once('close', () => {
        if (this.#connections.get(peer)?.socket === socket) this.#connections.delete(peer);
        this.#sockets.delete(socket);
      });
      injector.injectConnection(socket);
    });
  }

  /** A connection counts as logged in once a call of its has passed a gate. */
  guard(methods: Readonly<Record<string, { readonly path: string }>>, gate: Gate): void {
    for (const { path } of Object.values(methods)) this.#gates.set(path, gate);
  }

  loggedIn(caller: Caller): void {
    const connection = this.#connections.get(caller.getPeer());
    if (!connection) return;
    connection.place.loggedIn();
    connection.callsLeft = Infinity;
  }

  async listen(host: string, port: number): Promise<number> {
    await once(this.#listener.listen(port, host), 'listening');
    // To fail to accept, as when there are no descriptors left, costs only that connection.
    this.#listener.on('error', () => {});
    return (this.#listener.address() as net.AddressInfo).port;
  }

  override forceShutdown(): void {
    this.#listener.close();
    super.forceShutdown();
    for (const socket of this.#sockets) socket.destroy();
  }

  #intercept(path: string, call: ServerInterceptingCallInterface): ServerInterceptingCall {
    const onReceiveMetadata = (metadata: Metadata, next: (metadata: Metadata) => void) => {
      const caller = { metadata, getPeer: () => call.getPeer() };
      const connection = this.#connections.get(caller.getPeer());
      if (!connection || connection.callsLeft-- <= 0) return void connection?.socket.destroy();
      const gate = this.#gates.get(path);
      const refusal = gate?.(caller);
      if (refusal) return call.sendStatus(refusal);
      if (gate) this.loggedIn(caller);
      next(metadata);
    };
    return new ServerInterceptingCall(call, { start: (next) => next({ onReceiveMetadata }) });
  }
}

function credentialsOf(tls: TlsSettings | undefined): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  const pair = { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) };
  return ServerCredentials.createSsl(null, [pair]);
}

export function createServer(options: ServerOptions = {}): RpcServer {
  // grpc-js would print the failures that it also returns.
  setLogVerbosity(logVerbosity.NONE);
  return new RpcServer(options);
}

/** Gives the port that was bound. */
export async function listen(server: RpcServer, host: string, port: number): Promise<number> {
  try {
    return await server.listen(host, port);
  } catch (error) {
    throw listenFailure(error, formatAddress(host, port));
  }
}

export function listenFailure(error: unknown, address: string): ShoalError {
  const code = String((error as NodeJS.ErrnoException).code);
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
