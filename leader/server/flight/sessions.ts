import { randomUUID } from 'node:crypto';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { Metadata } from '@grpc/grpc-js';
import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Session } from '../../session/session.ts';

const MAX_TOKENS = 10_000;
const IDLE_MS = 24 * 60 * 60 * 1000;
const COOKIE = 'arrow_flight_session_id';
const ACCEPTED_SOCKETS = 'net.server.socket';

/** What tells one client's calls from another's. */
export interface Caller {
  readonly metadata: Metadata;
  getPeer(): string;
}

/** A session belongs to the token that Handshake gave or, without a token, to the connection. */
export class Sessions {
  readonly #open: () => Session;
  readonly #byToken = new LRUCache<string, Session>({
    max: MAX_TOKENS,
    ttl: IDLE_MS,
    updateAgeOnGet: true,
  });
  readonly #byPeer = new Map<string, { sockets: number; session?: Session }>();

  constructor(open: () => Session) {
    this.#open = open;
    subscribe(ACCEPTED_SOCKETS, this.#watchSocket);
  }

  /** Starts a session, and gives the headers that tell the client its token. */
  handshake(): Metadata {
    const token = randomUUID();
    this.#byToken.set(token, this.#open());
    const headers = new Metadata();
    headers.set('authorization', `Bearer ${token}`);
    headers.set('set-cookie', `${COOKIE}=${token}`);
    return headers;
  }

  of(caller: Caller): Session {
    const token = tokenOf(caller);
    if (token === undefined) {
      const peer = this.#byPeer.get(caller.getPeer());
      if (!peer) throw new ShoalError('connectionFailure', 'the connection has closed');
      peer.session ??= this.#open();
      return peer.session;
    }
    const session = this.#byToken.get(token);
    if (session) return session;
    throw new ShoalError('invalidAuthorization', 'the session is unknown, closed or expired', {
      hint: 'Connect again.',
    });
  }

  end(caller: Caller): void {
    const token = tokenOf(caller);
    if (token !== undefined) this.#byToken.delete(token);
    else delete this.#byPeer.get(caller.getPeer())?.session;
  }

  close(): void {
    unsubscribe(ACCEPTED_SOCKETS, this.#watchSocket);
    this.#byToken.clear();
    this.#byPeer.clear();
  }

  /**
   * gRPC names a connection only by its address, which a later client may be given, and does not
   * say when it ends. The sockets tell; those of the process's other listeners are among them.
   */
  readonly #watchSocket = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    const address = `${socket.remoteAddress}:${socket.remotePort}`;
    const peer = this.#byPeer.get(address) ?? { sockets: 0 };
    this.#byPeer.set(address, peer);
    peer.sockets++;
    socket.once('close', () => {
      if (--peer.sockets === 0) this.#byPeer.delete(address);
    });
  };
}

function tokenOf({ metadata }: Caller): string | undefined {
  const bearer = /^Bearer (.*)$/i.exec(metadata.get('authorization').join());
  const cookie = new RegExp(`(?:^|[; ])${COOKIE}=([^;]*)`).exec(metadata.get('cookie').join(';'));
  return (bearer ?? cookie)?.[1];
}
