import { randomInt } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { ConnectionLimit } from '../../../shared/rpc/connection-limit.ts';
import { SOCKET_OPTIONS } from '../../../shared/rpc/socket-options.ts';
import type { TlsSettings } from '../../../shared/rpc/tls.ts';
import type { Login } from '../../access/logins.ts';
import type { Warehouse } from '../../session/warehouse.ts';
import { listenOn, type OptionalPort } from '../optional-port.ts';
import { Backend } from './backend.ts';
import { Connection } from './connection.ts';
import { writeError } from './error-response.ts';
import { clientGone, FatalError } from './message-reader.ts';
import { applyParameters, Wire } from './startup.ts';

interface ListenerOptions extends OptionalPort {
  readonly warehouse: Pick<Warehouse, 'logins' | 'openSession'>;
  readonly connections: ConnectionLimit;
  readonly tls?: TlsSettings;
}

/** Serves PostgreSQL's protocol, version 3.0. */
export class PostgresListener {
  private readonly server = createServer(SOCKET_OPTIONS, (socket) => this.accept(socket));
  private readonly tls: SecureContext | undefined;
  private readonly served = new Map<Socket, { wire: Wire; ended: Promise<void> }>();
  /** By the session's id and the secret key that a cancel request must give. */
  private readonly backends = new Map<string, Backend>();

  constructor(private readonly options: ListenerOptions) {
    this.tls = options.tls && createSecureContext(options.tls);
  }

  /** Gives the address that was bound. */
  listen(host: string): Promise<string | undefined> {
    return listenOn(this.server, host, this.options);
  }

  /** Resolves once no client's last rows would be lost by closing. */
  async empty(): Promise<void> {
    await Promise.all([...this.served.values()].map(({ wire }) => wire.out.empty()));
  }

  /** Resolves once every session has rolled back. */
  async close(): Promise<void> {
    this.server.close();
    const reason = new FatalError('adminShutdown', 'the server is shutting down');
    for (const [socket, { wire }] of this.served) {
      writeError(wire.out, 'FATAL', reason);
      wire.out.send();
      socket.destroy();
    }
    await Promise.all([...this.served.values()].map(({ ended }) => ended));
  }

  private accept(socket: Socket): void {
    // A client that has stopped sending has gone.
    socket.on('error', () => socket.destroy()).on('end', () => socket.destroy());
    const wire = new Wire(socket);
    const ended = this.converse(socket, wire)
      .catch((error) => writeError(wire.out, 'FATAL', error))
      .finally(() => {
        wire.out.hangUp();
        this.served.delete(socket);
      });
    this.served.set(socket, { wire, ended });
  }

  private async converse(socket: Socket, wire: Wire): Promise<void> {
    const { connections, warehouse } = this.options;
    const place = connections.admit(socket);
    if (!place) {
      const message = `too many connections: the limit is ${connections.max}`;
      throw new ShoalError('tooManyConnections', message);
    }
    const greeting = await wire.greet(this.tls);
    if (greeting.kind === 'cancel') {
      const reason = new ShoalError('queryCanceled', 'canceling statement due to user request');
      return this.backends.get(`${greeting.id}:${greeting.key}`)?.cancel(reason);
    }
    const login = await wire.logIn(warehouse.logins, greeting.parameters.get('user'));
    place.loggedIn();
    await this.serve(socket, wire, login, greeting.parameters);
  }

  private async serve(
    socket: Socket,
    wire: Wire,
    login: Login,
    parameters: ReadonlyMap<string, string>,
  ) {
    const session = this.options.warehouse.openSession(login);
    const backend = new Backend(session, wire.reader, wire.out);
    const key = randomInt(2 ** 31);
    this.backends.set(`${session.id}:${key}`, backend);
    socket.once('close', () => backend.stop(clientGone()));
    try {
      session.settings.isTransactional = true;
      applyParameters(session.settings, parameters);
      wire.welcome(login, session.id, key);
      await new Connection(backend).serve();
    } finally {
      this.backends.delete(`${session.id}:${key}`);
      await session.close();
    }
  }
}
