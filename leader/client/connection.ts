import { once } from 'node:events';
import * as grpc from '@grpc/grpc-js';
import type { RecordBatch } from 'apache-arrow';
import { flight } from '../../proto/generated/flight.js';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { dial, receive, tlsFault } from '../../shared/rpc/client.ts';
import type { Method } from '../../shared/rpc/method.ts';
import type { ConnectOptions } from '../api/declarations.ts';
import { columnsOf } from '../flight/arrow-types.ts';
import { zoneOfField } from '../flight/arrow-zones.ts';
import { decode, wrap } from '../flight/envelope.ts';
import { IpcReader } from '../flight/flight-data.ts';
import {
  FLIGHT_METHODS,
  PROGRESS_ACTION,
  ROWS_AFFECTED_TRAILER,
  STATISTICS_TRAILER,
} from '../flight/methods.ts';
import { encodeParameters } from '../flight/parameters.ts';
import { errorOfStatus } from '../flight/status.ts';
import type { Parameter, QueryStatistics, ResultColumn } from '../session/session.ts';
import { addressOf, asksForTls } from './address.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1000;
/** gRPC drops a connection that is idle for 30 minutes, and the leader a session for a day. */
const KEEP_ALIVE_MS = 10 * 60 * 1000;

export interface QueryResult {
  /** Empty for a statement that returns no rows; it has then run. */
  readonly columns: readonly ResultColumn[];
  /** The query runs as these are read, and stops if the reader leaves. */
  readonly batches: AsyncIterable<RecordBatch>;
  /** Of a statement that writes rows. */
  readonly rowsAffected?: number;
  /** Known once `batches` has ended. */
  statistics(): QueryStatistics;
  /** Likewise, if `enable_profiling` is set. */
  profile?(): string | undefined;
}

export type { ConnectOptions };
export type Progress = Pick<flight.Progress, 'status' | 'share'>;

/** Opens a session on the leader at `grpc://HOST:PORT`, `grpc+tls://HOST:PORT` or `HOST:PORT`. */
export async function connect(url: string, options: ConnectOptions = {}): Promise<Connection> {
  const address = addressOf(url);
  const { user = 'admin', password = '', tls = asksForTls(url) ? {} : undefined } = options;
  const client = dial(address, tls);
  const basic = new grpc.Metadata();
  basic.set('authorization', `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`);
  const { path, requestSerialize, responseDeserialize } = FLIGHT_METHODS.handshake;
  const deadline = Date.now() + CONNECT_TIMEOUT_MS;
  const call = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, basic, {
    deadline,
  });
  const headers = new grpc.Metadata();
  call.once('metadata', (reply: grpc.Metadata) => {
    for (const token of reply.get('authorization')) headers.set('authorization', token);
  });
  try {
    await once(call.end().resume(), 'status');
    return new Connection(address, client, headers);
  } catch (error) {
    client.close();
    const status = error as grpc.ServiceError;
    throw errorOfStatus(status) ?? unanswered(address, status);
  }
}

function unanswered(address: string, status: grpc.ServiceError): ShoalError {
  const fault = tlsFault(status);
  if (fault) {
    return new ShoalError('connectionFailure', `no TLS connection to ${address}: ${fault}`, {
      hint: 'The leader must have a certificate for that host, signed by --tls-ca or a known authority.',
    });
  }
  return new ShoalError('connectionFailure', `no Shoal leader answers at ${address}`, {
    hint: 'Start one with "shoal serve", and use the address in its "ready flight=" line. If it has TLS, write grpc+tls://.',
  });
}

/** A session. Its settings last until `close`. */
export class Connection {
  readonly #address: string;
  readonly #client: grpc.Client;
  readonly #headers: grpc.Metadata;
  readonly #running = new Set<grpc.ClientReadableStream<unknown>>();
  readonly #keepAlive: NodeJS.Timeout;
  #closed = false;

  constructor(address: string, client: grpc.Client, headers: grpc.Metadata) {
    this.#address = address;
    this.#client = client;
    this.#headers = headers;
    const touch = () => this.progress(AbortSignal.timeout(CONNECT_TIMEOUT_MS)).catch(() => {});
    this.#keepAlive = setInterval(touch, KEEP_ALIVE_MS).unref();
  }

  /** Runs one statement, in a single call: the ticket carries the text and the parameters. */
  async query(
    sql: string,
    parameters: readonly Parameter[] = [],
    signal?: AbortSignal,
  ): Promise<QueryResult> {
    const direct = flight.DirectStatement.encode({ sql, parameters: encodeParameters(parameters) });
    return this.fetch(wrap('DirectStatement', direct), signal);
  }

  async fetch(ticket: Uint8Array, signal?: AbortSignal): Promise<QueryResult> {
    if (this.#closed) throw new ShoalError('connectionFailure', 'the connection is closed');
    if (signal?.aborted) throw canceled();
    const call = this.#call(FLIGHT_METHODS.doGet, { ticket });

    let trailers: grpc.Metadata | undefined;
    this.#running.add(call);
    call.once('status', ({ metadata }) => {
      trailers = metadata;
      this.#running.delete(call);
    });

    const reader = new IpcReader();
    let profile: string | undefined;
    const messages = this.#messages(call, signal, (text) => {
      profile = text;
    });
    reader.read(defined((await messages.next()).value, 'schema'));
    const { fields } = reader.schema;
    const columns = columnsOf(fields).map((column, at) => {
      const zone = zoneOfField(fields[at]);
      return zone ? { ...column, zone } : column;
    });
    if (columns.length === 0) await messages.next();
    const affected = trailers?.get(ROWS_AFFECTED_TRAILER).at(0);
    return {
      columns,
      rowsAffected: affected === undefined ? undefined : Number(affected),
      batches: batchesOf(messages, reader),
      profile: () => profile,
      statistics: () =>
        JSON.parse(defined(trailers?.get(STATISTICS_TRAILER)[0], 'statistics yet').toString()),
    };
  }

  /** Of the statement that the session is running, if any. */
  async progress(signal: AbortSignal): Promise<Progress | undefined> {
    const call = this.#call(FLIGHT_METHODS.doAction, { type: PROGRESS_ACTION });
    let progress: Progress | undefined;
    for await (const { body } of receive(call, signal)) progress = decode(flight.Progress, body);
    return progress;
  }

  /** Cancels what still runs, and ends the session if the leader is there to hear it. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#keepAlive);
    for (const call of this.#running) call.cancel();
    const deadline = Date.now() + CLOSE_TIMEOUT_MS;
    const call = this.#call(FLIGHT_METHODS.doAction, { type: 'CloseSession' }, { deadline });
    await new Promise((resolve) => call.resume().once('status', resolve).once('error', resolve));
    this.#client.close();
  }

  #call<Request, Response>(
    method: Method<Request, unknown, never, Response>,
    request: Request,
    options: grpc.CallOptions = {},
  ): grpc.ClientReadableStream<Response> {
    const { path, requestSerialize: encode, responseDeserialize: decode } = method;
    return this.#client.makeServerStreamRequest(
      path,
      encode,
      decode,
      request,
      this.#headers,
      options,
    );
  }

  async *#messages(
    call: grpc.ClientReadableStream<flight.FlightData>,
    signal: AbortSignal | undefined,
    onProfile: (text: string) => void,
  ): Messages {
    try {
      for await (const message of receive(call, signal)) {
        if (message.appMetadata.length > 0)
          onProfile(new TextDecoder().decode(message.appMetadata));
        else yield message;
      }
    } catch (error) {
      throw signal?.aborted || this.#closed
        ? canceled()
        : this.#errorOf(error as grpc.ServiceError);
    }
  }

  #errorOf(status: grpc.ServiceError): ShoalError {
    const sent = errorOfStatus(status);
    if (sent) return sent;
    if (status.code === grpc.status.RESOURCE_EXHAUSTED) {
      return new ShoalError('programLimitExceeded', `the statement is too big: ${status.details}`);
    }
    return new ShoalError('connectionFailure', `lost the leader at ${this.#address}`);
  }
}

type Messages = AsyncGenerator<flight.FlightData, undefined>;

async function* batchesOf(messages: Messages, reader: IpcReader): AsyncIterable<RecordBatch> {
  for await (const message of messages) {
    const batch = reader.read(message);
    if (batch) yield batch;
  }
}

function canceled(): ShoalError {
  return new ShoalError('queryCanceled', 'the query was canceled');
}
