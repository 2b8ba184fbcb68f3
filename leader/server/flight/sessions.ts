import { randomUUID } from 'node:crypto';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { Metadata } from '@grpc/grpc-js';
import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Caller } from '../../../shared/rpc/server.ts';
import type { Login, Logins } from '../../access/logins.ts';
import type { Session } from '../../session/session.ts';

const MAX_TOKENS = 10_000;
const IDLE_MS = 24 * 60 * 60 * 1000;
const COOKIE = 'arrow_flight_session_id';
const ACCEPTED_SOCKETS = 'net.server.socket';

interface Peer {
  sockets: number;
  session?: Session;
  /** The sessions whose tokens have come over this connection. */
  readonly tokens: Set<string>;
}

interface TokenSession {
  readonly login: Login;
  readonly session: Session;
  /** The connections that have used it and are still open. */
  readonly peers: Set<Peer>;
}

/** A session belongs to the token that Handshake gave or, without a token, to the connection. */
export class Sessions {
  readonly #open: (login: Login) => Session;
  readonly #logins: Logins;
  readonly #byToken = new LRUCache<string, TokenSession>({
    max: MAX_TOKENS,
    ttl: IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: ({ session, peers }, token) => {
      for (const peer of peers) peer.tokens.delete(token);
      this.#retire(session);
    },
  });
  readonly #byPeer = new Map<string, Peer>();
  readonly #closing = new Map<Session, Promise<void>>();

  constructor(open: (login: Login) => Session, logins: Logins) {
    this.#logins = logins;
    this.#open = open;
    subscribe(ACCEPTED_SOCKETS, this.#watchSocket);
  }

  /** Logs in, starts a session, and gives the headers that tell the client its token. */
  async handshake(caller: Caller): Promise<Metadata> {
    const login = await this.#logIn(caller);
    const peer = this.#peerOf(caller);
    const token = randomUUID();
    this.#byToken.set(token, { login, session: this.#open(login), peers: new Set([peer]) });
    peer.tokens.add(token);
    const headers = new Metadata();
    headers.set('authorization', `Bearer ${token}`);
    headers.set('set-cookie', `${COOKIE}=${token}`);
    return headers;
  }

  /** Throws unless the caller has a token that is still good, or the server asks for none. */
  loginOf(caller: Caller): Login {
    const token = tokenOf(caller);
    return token === undefined ? this.#logins.anonymous() : this.#known(token).login;
  }

  of(caller: Caller): Session {
    const token = tokenOf(caller);
    const peer = this.#peerOf(caller);
    if (token === undefined) {
      peer.session ??= this.#open(this.#logins.anonymous());
      return peer.session;
    }
    const known = this.#known(token);
    peer.tokens.add(token);
    known.peers.add(peer);
    return known.session;
  }

  async end(caller: Caller): Promise<void> {
    const token = tokenOf(caller);
    const peer = this.#byPeer.get(caller.getPeer());
    const session = token === undefined ? peer?.session : this.#byToken.peek(token)?.session;
    if (token !== undefined) this.#byToken.delete(token);
    else if (peer) peer.session = undefined;
    await this.#retire(session);
  }

  async close(): Promise<void> {
    unsubscribe(ACCEPTED_SOCKETS, this.#watchSocket);
    this.#byToken.clear();
    for (const { session } of this.#byPeer.values()) this.#retire(session);
    this.#byPeer.clear();
    await Promise.all(this.#closing.values());
  }

  #logIn({ metadata }: Caller): Promise<Login> {
    return this.#logins.withBasic(/^Basic (.*)$/i.exec(metadata.get('authorization').join())?.[1]);
  }

  #peerOf(caller: Caller): Peer {
    const peer = this.#byPeer.get(caller.getPeer());
    if (peer) return peer;
    throw new ShoalError('connectionFailure', 'the connection has closed');
  }

  #known(token: string): TokenSession {
    const known = this.#byToken.get(token);
    if (known) return known;
    throw new ShoalError('invalidAuthorization', 'the session is unknown, closed or expired', {
      hint: 'Connect again.',
    });
  }

  #retire(session: Session | undefined): Promise<void> | undefined {
    if (!session) return undefined;
    const closed =
      this.#closing.get(session) ?? session.close().then(() => void this.#closing.delete(session));
    this.#closing.set(session, closed);
    return closed;
  }

  /** A token serves a client that reconnects, unless it holds what others may be waiting for. */
  #leave(peer: Peer): void {
    this.#retire(peer.session);
    for (const token of peer.tokens) {
      const known = this.#byToken.peek(token);
      known?.peers.delete(peer);
      if (known?.peers.size !== 0) continue;
      const isCounted = known.login.connectionLimit !== undefined;
      if (known.session.holdsState || isCounted) this.#byToken.delete(token);
    }
  }

  /**
   * gRPC names a connection only by its address, which a later client may be given, and does not
   * say when it ends. The sockets tell; those of the process's other listeners are among them.
   */
  readonly #watchSocket = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    const address = `${socket.remoteAddress}:${socket.remotePort}`;
    const peer = this.#byPeer.get(address) ?? { sockets: 0, tokens: new Set() };
    this.#byPeer.set(address, peer);
    peer.sockets++;
    socket.once('close', () => {
      if (--peer.sockets > 0) return;
      this.#byPeer.delete(address);
      this.#leave(peer);
    });
  };
}

function tokenOf({ metadata }: Caller): string | undefined {
  const bearer = /^Bearer (.*)$/i.exec(metadata.get('authorization').join());
  const cookie = new RegExp(`(?:^|[; ])${COOKIE}=([^;]*)`).exec(metadata.get('cookie').join(';'));
  return (bearer ?? cookie)?.[1];
}
