import type { Schema } from 'apache-arrow';
import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { schemaOf } from '../../flight/arrow-types.ts';
import { decode, type Envelope, idOf, unwrap } from '../../flight/envelope.ts';
import { framedSchema, type IpcMessage, schemaMessage } from '../../flight/flight-data.ts';
import { ROWS_AFFECTED_TRAILER, STATISTICS_TRAILER } from '../../flight/methods.ts';
import { decodeParameters } from '../../flight/parameters.ts';
import type { Parameter, Session } from '../../session/session.ts';
import { ACTIONS, type FlightState } from './actions.ts';
import type { CallContext } from './calls.ts';
import { ingest } from './ingest/ingest.ts';
import { listingOf } from './metadata/commands.ts';
import { handleIn, PreparedStatements } from './prepared-statements.ts';
import { resultMessages } from './result-messages.ts';
import type { Sessions } from './sessions.ts';
import { Tickets } from './tickets.ts';
import { atomically, Transactions } from './transactions.ts';

const MAX_PARAMETER_BYTES = 64 << 20;

interface Statement {
  /** That of its transaction, if it names one. */
  readonly session: Session;
  readonly sql: string;
  readonly parameters: readonly Parameter[];
}

/** The meaning of each Flight method, by the Flight SQL command that it carries. */
export class FlightSql {
  readonly #state: FlightState;

  constructor(sessions: Sessions) {
    this.#state = {
      sessions,
      prepared: new PreparedStatements(),
      tickets: new Tickets(),
      transactions: new Transactions(),
    };
  }

  /** A statement without rows runs here, since some clients never fetch an empty result. */
  async getFlightInfo(descriptor: flight.FlightDescriptor, { caller, signal }: CallContext) {
    const { sessions, tickets } = this.#state;
    const command = unwrap(descriptor.cmd);
    const listing = listingOf(command);
    if (listing) return flightInfo(descriptor, listing.schema, descriptor.cmd);
    const { session, sql, parameters } = this.#query(sessions.of(caller), command);
    const user = sessions.loginOf(caller).role;
    const controller = new AbortController();
    const release = abortWith(signal, controller);
    const result = await session.execute(sql, parameters, controller.signal).finally(release);
    const ticket = tickets.issue({ user, result, controller });
    return flightInfo(descriptor, schemaOf(result.columns), ticket);
  }

  async getSchema(descriptor: flight.FlightDescriptor, { caller }: CallContext) {
    const command = unwrap(descriptor.cmd);
    const listing = listingOf(command);
    if (listing) return { schema: framedSchema(listing.schema) };
    const { session, sql, parameters } = this.#query(this.#state.sessions.of(caller), command);
    const { columns } = await session.describe(sql, parameters.length > 0 ? parameters : undefined);
    return { schema: framedSchema(schemaOf(columns)) };
  }

  async *doGet({ ticket }: flight.Ticket, context: CallContext): AsyncIterable<IpcMessage> {
    const envelope = unwrap(ticket);
    const listing = listingOf(envelope);
    if (listing) {
      const session = this.#state.sessions.of(context.caller);
      const batches = await session.inspect(listing.batches, context.signal);
      yield schemaMessage(listing.schema);
      yield* batches;
      return;
    }
    const { result, signal } = await this.#resultOf(envelope, context);
    for await (const message of resultMessages(result)) {
      signal.throwIfAborted();
      yield message;
    }
    // A cancelled query may end like any other, and must not pass for a whole result.
    signal.throwIfAborted();
    context.trailers.set(STATISTICS_TRAILER, JSON.stringify(result.statistics()));
    const { rowsAffected } = result;
    if (rowsAffected !== undefined) context.trailers.set(ROWS_AFFECTED_TRAILER, `${rowsAffected}`);
  }

  async *doPut(
    rest: AsyncIterator<flight.FlightData>,
    { caller, signal }: CallContext,
  ): AsyncIterable<flight.PutResult.$Properties> {
    const first: flight.FlightData | undefined = (await rest.next()).value;
    if (!first?.flightDescriptor?.cmd) {
      throw new ShoalError('protocolViolation', 'DoPut must start with a Flight SQL command');
    }
    const { sessions, prepared, transactions } = this.#state;
    const { name, body } = unwrap(first.flightDescriptor.cmd);
    const session = sessions.of(caller);
    const messages = rejoined(first, rest);
    switch (name) {
      case 'CommandStatementUpdate':
        // Clients wait for this answer before they end their side of the stream.
        yield counted(await update(this.#plain(session, body), [[]], signal));
        return;
      case 'CommandPreparedStatementUpdate': {
        const rows = await receiveParameters(messages);
        yield counted(await update(this.#prepared(session, body), rows, signal));
        return;
      }
      case 'CommandPreparedStatementQuery':
        prepared.bind(session, handleIn(body), onlyRow(await receiveParameters(messages)));
        return;
      case 'CommandStatementIngest': {
        const command = decode(flight.CommandStatementIngest, body);
        const within = transactions.within(session, idOf(command.transactionId));
        yield counted(await ingest(within, command, messages, signal));
        return;
      }
      default:
        throw unsupported(name);
    }
  }

  async *doAction({ type, body }: flight.Action, context: CallContext) {
    const action = ACTIONS.get(type);
    if (!action) throw unsupported(type);
    const session = this.#state.sessions.of(context.caller);
    const reply = await action.run({ ...this.#state, ...context, session, body });
    if (reply) yield { body: reply };
  }

  #query(session: Session, { name, body }: Envelope): Statement {
    if (name === 'CommandStatementQuery') return this.#plain(session, body);
    if (name === 'CommandPreparedStatementQuery') return this.#prepared(session, body);
    throw unsupported(name);
  }

  #plain(owner: Session, command: Uint8Array): Statement {
    const { query, transactionId } = decode(flight.CommandStatementQuery, command);
    const session = this.#state.transactions.within(owner, idOf(transactionId));
    return { session, sql: query, parameters: [] };
  }

  #prepared(owner: Session, command: Uint8Array): Statement {
    const { sql, parameters, transaction } = this.#state.prepared.get(owner, handleIn(command));
    return { session: this.#state.transactions.within(owner, transaction), sql, parameters };
  }

  async #resultOf({ name, body }: Envelope, { caller, signal }: CallContext) {
    const { sessions, tickets } = this.#state;
    if (name === 'DirectStatement') {
      const { sql, parameters } = decode(flight.DirectStatement, body);
      const row = onlyRow(decodeParameters(parameters.map((data) => new flight.FlightData(data))));
      return { result: await sessions.of(caller).execute(sql, row, signal), signal };
    }
    if (name !== 'TicketStatementQuery') throw unsupported(name);
    const { result, controller } = tickets.redeem(body, sessions.loginOf(caller).role, signal);
    return { result, signal: controller.signal };
  }
}

function unsupported(name: string): ShoalError {
  if (name === '') return new ShoalError('protocolViolation', 'expected a Flight SQL command');
  return new ShoalError('featureNotSupported', `${name} is not supported`);
}

/** Lets a call's end abort a statement, until the function returned is called. */
function abortWith(signal: AbortSignal, controller: AbortController): () => void {
  const abort = () => controller.abort(signal.reason);
  signal.addEventListener('abort', abort);
  return () => signal.removeEventListener('abort', abort);
}

function flightInfo(flightDescriptor: flight.FlightDescriptor, schema: Schema, ticket: Uint8Array) {
  return {
    schema: framedSchema(schema),
    flightDescriptor,
    endpoint: [{ ticket: { ticket } }],
    totalRecords: -1,
    totalBytes: -1,
    ordered: true,
  };
}

async function* rejoined<T>(first: T, rest: AsyncIterator<T>): AsyncIterable<T> {
  yield first;
  for (let next = await rest.next(); !next.done; next = await rest.next()) yield next.value;
}

async function receiveParameters(stream: AsyncIterable<flight.FlightData>): Promise<Parameter[][]> {
  const messages = [];
  let bytes = 0;
  for await (const data of stream) {
    // A message costs memory even when it is empty.
    bytes += 256 + data.dataHeader.length + data.dataBody.length;
    if (bytes > MAX_PARAMETER_BYTES) {
      const message = `more than ${MAX_PARAMETER_BYTES >> 20} MiB of parameters in one call`;
      throw new ShoalError('programLimitExceeded', message);
    }
    messages.push(data);
  }
  return decodeParameters(messages);
}

function onlyRow(rows: readonly Parameter[][]): Parameter[] {
  if (rows.length === 1) return rows[0];
  const message = `a query takes one row of parameters, not ${rows.length}`;
  throw new ShoalError('invalidParameterValue', message);
}

/** Runs a statement to its end for each row of parameters, and adds up the rows affected. */
function update(
  { session, sql }: Statement,
  rows: readonly Parameter[][],
  signal: AbortSignal,
): Promise<number> {
  async function runAll(within: Session): Promise<number> {
    let count = 0;
    for (const parameters of rows) {
      signal.throwIfAborted();
      const { batches, rowsAffected = 0 } = await within.execute(sql, parameters, signal);
      for await (const _ of batches) signal.throwIfAborted();
      count += rowsAffected;
    }
    return count;
  }
  return rows.length > 1 ? atomically(session, signal, runAll) : runAll(session);
}

function counted(recordCount: number): flight.PutResult.$Properties {
  return { appMetadata: flight.DoPutUpdateResult.encode({ recordCount }).finish() };
}
