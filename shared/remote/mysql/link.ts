import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import mysql, { type Connection, type ResultSetHeader, type RowDataPacket } from 'mysql2';
import { SQL_STATES } from '../../errors/shoal-error.ts';
import { type Access, KEEP_ALIVE_MS, type Link, type Row } from '../driver.ts';
import type { Parameter, RemoteAddress } from '../remote.ts';
import type { TlsOptions } from '../tls.ts';

const SETTINGS = [
  'NAMES utf8mb4',
  "time_zone = '+00:00'",
  "sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ZERO_DATE,NO_ZERO_IN_DATE'",
  'sql_select_limit = 18446744073709551615',
  'sql_auto_is_null = 0',
  'sql_notes = 1',
  // The server hangs up on a client that takes no rows for this long, and ours wait for their own.
  'net_write_timeout = 86400',
];

/** Even in strict mode, some cuts and roundings are only noted. */
const CHANGED_VALUE = new Set([1264, 1265, 1292, 1366, 1406]);

export class MysqlLink implements Link {
  private readonly socket: Socket;
  private readonly connection: Connection;

  constructor(
    private readonly address: RemoteAddress,
    private readonly tls: TlsOptions | undefined,
    lose: (error: unknown) => void,
  ) {
    const { host, port, user, password, database } = address;
    const keepAlive = { keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS };
    // mysql2 tells TLS of no host that is an IP address. Node then checks `_host`, or else "localhost".
    this.socket = Object.assign(connect({ host, port, noDelay: true, ...keepAlive }), {
      _host: host,
    });
    this.connection = mysql.createConnection({
      stream: this.socket,
      host,
      port,
      user,
      password,
      database,
      ssl: tls,
      connectTimeout: 0,
      connectAttributes: { program_name: address.applicationName },
      flags: ['-LOCAL_FILES'],
      charset: 'utf8mb4_general_ci',
      supportBigNumbers: true,
      dateStrings: true,
      jsonStrings: true,
      maxPreparedStatements: 8,
      trace: false,
    });
    this.connection.on('error', lose);
  }

  async logIn(): Promise<void> {
    await once(this.connection, 'connect');
    await this.connection.promise().query(`SET ${SETTINGS.join(', ')}`);
  }

  async begin(access: Access): Promise<void> {
    const sql = `START TRANSACTION${access === 'read' ? ' READ ONLY' : ''}`;
    await this.connection.promise().query(sql);
  }

  async commit(): Promise<void> {
    await this.connection.promise().query('COMMIT');
  }

  /** Only prepared statements bind their values, and send a FLOAT's own bits. */
  async query(sql: string, parameters: readonly Parameter[], take: (row: Row) => void) {
    const query = this.connection.execute({ sql, values: [...parameters], rowsAsArray: true });
    await once(
      query.on('result', (row) => Array.isArray(row) && take(row)),
      'end',
    );
  }

  async write(sql: string, parameters: readonly Parameter[]): Promise<void> {
    const connection = this.connection.promise();
    const [{ warningStatus }] = await connection.execute<ResultSetHeader>({
      sql,
      values: [...parameters],
    });
    if (warningStatus === 0) return;
    const [warnings] = await connection.query<RowDataPacket[]>('SHOW WARNINGS');
    const change = warnings.find(({ Code }) => CHANGED_VALUE.has(Code));
    if (!change) return;
    const refusal = { errno: change.Code, sqlState: SQL_STATES.dataException };
    throw Object.assign(new Error(change.Message), refusal);
  }

  pause(): void {
    this.connection.pause();
  }

  resume(): void {
    this.connection.resume();
  }

  async cancel(): Promise<void> {
    const other = new MysqlLink(this.address, this.tls, () => {});
    other.socket.unref();
    const late = setTimeout(() => other.destroy(), this.address.connectTimeoutMs).unref();
    try {
      await other.connection.promise().query('KILL QUERY ?', [this.connection.threadId]);
    } finally {
      clearTimeout(late);
      other.end();
    }
  }

  end(): void {
    this.connection.end(() => this.socket.unref());
  }

  destroy(): void {
    this.socket.destroy();
  }
}
