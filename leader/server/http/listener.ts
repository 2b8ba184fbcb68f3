import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Socket } from 'node:net';
import { log } from '../../../shared/log/log.ts';
import type { ConnectionLimit } from '../../../shared/rpc/connection-limit.ts';
import { SOCKET_OPTIONS } from '../../../shared/rpc/socket-options.ts';
import type { TlsSettings } from '../../../shared/rpc/tls.ts';
import type { Warehouse } from '../../session/warehouse.ts';
import { listenOn, type OptionalPort } from '../optional-port.ts';
import type { Site } from './site.ts';

/** For a request to arrive whole. Its answer may take any time. */
const REQUEST_TIMEOUT_MS = 60_000;

export interface HttpPort extends OptionalPort {
  /** Further names that browsers reach it by, each `NAME` or `NAME:PORT`. */
  readonly allowedHosts: readonly string[];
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
    const { host, tls } = this.options;
    const address = await listenOn(this.server, host, this.options);
    return address && `${tls ? 'https' : 'http'}://${address}`;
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
