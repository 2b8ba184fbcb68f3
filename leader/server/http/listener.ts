import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Socket } from 'node:net';
import { assert } from '../../../shared/errors/assert.ts';
import type { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { log } from '../../../shared/log/log.ts';
import { formatAddress } from '../../../shared/rpc/address.ts';
import type { ConnectionLimit } from '../../../shared/rpc/connection-limit.ts';
import { listenFailure } from '../../../shared/rpc/server.ts';
import { SOCKET_OPTIONS } from '../../../shared/rpc/socket-options.ts';
import type { TlsSettings } from '../../../shared/rpc/tls.ts';
import type { Warehouse } from '../../session/warehouse.ts';
import type { Site } from './site.ts';

/** For a request to arrive whole. Its answer may take any time. */
const REQUEST_TIMEOUT_MS = 60_000;

export interface HttpPort {
  readonly port: number;
  /** Further names that browsers reach it by, each `NAME` or `NAME:PORT`. */
  readonly allowedHosts: readonly string[];
  /** With it, the leader does without a port that it cannot have. */
  onUnavailable?(error: ShoalError): void;
}

export interface HttpOptions extends HttpPort {
  readonly host: string;
  readonly advertise?: string;
  readonly warehouse: Warehouse;
  readonly connections: ConnectionLimit;
  readonly tls?: TlsSettings;
  isServing(): boolean;
}

/** The port of the console, the metrics and the health checks. */
export class HttpListener {
  private readonly server: Server;
  /** By their two ends, since under TLS a request has another socket than was accepted. */
  private readonly open = new Map<string, { socket: Socket; loggedIn(): void }>();
  private readonly answering = new Set<Promise<unknown>>();
  /** Loaded for the first request, so that a leader starts no later for having it. */
  private site: Promise<Site> | undefined;

  constructor(private readonly options: HttpOptions) {
    const settings = { ...SOCKET_OPTIONS, requestTimeout: REQUEST_TIMEOUT_MS };
    this.server = options.tls
      ? createSecureServer({ ...settings, ...options.tls })
      : createServer(settings);
    this.server.on('connection', (socket) => this.accept(socket));
    this.server.on('request', (request, response) => this.answer(request, response));
  }

  /** Gives the console's URL. */
  async listen(): Promise<string | undefined> {
    const { host, port, tls, onUnavailable } = this.options;
    try {
      await once(this.server.listen(port, host), 'listening');
    } catch (cause) {
      const error = listenFailure(cause, formatAddress(host, port));
      if (!onUnavailable) throw error;
      onUnavailable(error);
      return undefined;
    }
    // A failure to accept, as for want of file descriptors, concerns one client.
    this.server.on('error', (err) => log.error('cannot accept a connection', { err }));
    const bound = this.server.address();
    assert(bound instanceof Object, 'a TCP listener has a port');
    return `${tls ? 'https' : 'http'}://${formatAddress(host, bound.port)}`;
  }

  /** Resolves once the answers under way have been sent. */
  async empty(): Promise<void> {
    await Promise.all(this.answering);
  }

  /** Resolves once every session has rolled back. */
  async close(): Promise<void> {
    this.server.close();
    for (const { socket } of this.open.values()) socket.destroy();
    await (await this.site)?.close();
  }

  private accept(socket: Socket): void {
    const place = this.options.connections.admit(socket);
    if (!place) return void socket.destroy();
    const ends = endsOf(socket);
    this.open.set(ends, { socket, ...place });
    socket.once('close', () => this.open.delete(ends));
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const sent = new Promise((done) => response.once('close', done));
    this.answering.add(sent);
    void sent.then(() => this.answering.delete(sent));
    const loggedIn = () => this.open.get(endsOf(request.socket))?.loggedIn();
    this.site ??= import('./site.ts').then(({ Site }) => new Site(this.options));
    this.site
      .then((site) => site.answer(request, response, loggedIn))
      .catch((err) => {
        log.error('internal error', { err });
        response.destroy();
      });
  }
}

function endsOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}
