import { once } from 'node:events';
import { connect } from 'node:net';
import { Client, Query } from 'pg';
import { type Access, KEEP_ALIVE_MS, type Link, type Row } from '../driver.ts';
import type { Parameter, RemoteAddress } from '../remote.ts';
import type { TlsOptions } from '../tls.ts';

/** They last for a transaction, as a pooler may then lend the server's session to another client. */
const SETTINGS = [
  "client_encoding = 'UTF8'",
  "DateStyle = 'ISO, YMD'",
  "IntervalStyle = 'postgres'",
  "TimeZone = 'UTC'",
  'extra_float_digits = 3',
  "bytea_output = 'hex'",
  'array_nulls = on',
  'standard_conforming_strings = on',
].map((setting) => `SET LOCAL ${setting};`);

const CANCEL_REQUEST = 80_877_102;
const ANY_NAME = { checkServerIdentity: () => undefined };
const AS_TEXT = { getTypeParser: () => (text: string) => text };

/** pg would fill each gap in its settings from a `PG*` variable, or from `~/.pgpass`. */
class SealedClient extends Client {
  declare readonly processID: number;
  declare readonly secretKey: number;

  constructor(
    private readonly address: RemoteAddress,
    tls: TlsOptions | undefined,
  ) {
    const { host, port, user, password } = address;
    const settings = {
      host,
      port,
      user,
      password() {
        if (password === undefined) throw new Error('the server asks for a password');
        return password;
      },
      ssl: tls ? { ...tls, ...(!tls.verifyIdentity && ANY_NAME) } : false,
      sslnegotiation: 'postgres' as const,
      enableChannelBinding: tls !== undefined,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      types: AS_TEXT,
    };
    super(settings);
  }

  /** pg binds a login to the TLS channel where it can, and has no way to insist. */
  demandBinding(): void {
    let isProved = false;
    const { connection } = this;
    const refuse = () => {
      connection.stream.destroy();
      connection.emit('error', new Error('the server offers no channel binding'));
    };
    connection.on('authenticationCleartextPassword', refuse);
    connection.on('authenticationMD5Password', refuse);
    connection.on('authenticationSASL', ({ mechanisms }) => {
      if (!this.ssl || !mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
    });
    connection.on('authenticationSASLFinal', () => {
      isProved = true;
    });
    connection.on('authenticationOk', () => {
      if (!isProved) refuse();
    });
  }

  /** pg calls this for its first message. */
  getStartupConf() {
    const { user, database = user, applicationName, serverOptions: options } = this.address;
    return { user, database, application_name: applicationName, ...(options && { options }) };
  }
}

export class PostgresLink implements Link {
  private readonly client: SealedClient;

  constructor(
    private readonly address: RemoteAddress,
    tls: TlsOptions | undefined,
    lose: (error: unknown) => void,
  ) {
    this.client = new SealedClient(address, tls);
    this.client.on('error', lose);
  }

  async logIn(): Promise<void> {
    if (this.address.tls.needsBinding) this.client.demandBinding();
    await this.client.connect();
  }

  async begin(access: Access): Promise<void> {
    await this.client.query(`BEGIN${access === 'read' ? ' READ ONLY' : ''}; ${SETTINGS.join(' ')}`);
  }

  async commit(): Promise<void> {
    await this.client.query('COMMIT');
  }

  async query(text: string, parameters: readonly Parameter[], take: (row: Row) => void) {
    // The extended protocol takes only one statement.
    const settings = { text, values: [...parameters], rowMode: 'array', queryMode: 'extended' };
    await once(this.client.query(new Query(settings)).on('row', take), 'end');
  }

  write(sql: string, parameters: readonly Parameter[]): Promise<void> {
    return this.query(sql, parameters, () => {});
  }

  pause(): void {
    this.client.connection.stream.pause();
  }

  resume(): void {
    this.client.connection.stream.resume();
  }

  async cancel(): Promise<void> {
    const { host, port, connectTimeoutMs } = this.address;
    const words = [16, CANCEL_REQUEST, this.client.processID, this.client.secretKey];
    const request = Buffer.alloc(16);
    for (const [at, word] of words.entries()) request.writeInt32BE(word, 4 * at);
    const socket = connect({ host, port, signal: AbortSignal.timeout(connectTimeoutMs) });
    socket.unref().resume().write(request);
    await once(socket, 'close');
  }

  end(): void {
    const { stream } = this.client.connection;
    stream.once('finish', () => stream.destroy());
    this.client.end().catch(() => {});
  }

  destroy(): void {
    this.client.connection.stream.destroy();
  }
}
