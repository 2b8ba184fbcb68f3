import type { Schema } from 'apache-arrow';
import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { schemaOf } from '../../flight/arrow-types.ts';
import { decode, type Envelope, unwrap, wrap } from '../../flight/envelope.ts';
import { framedSchema, type IpcMessage } from '../../flight/flight-data.ts';
import { ROWS_AFFECTED_TRAILER, STATISTICS_TRAILER } from '../../flight/methods.ts';
import { decodeParameters } from '../../flight/parameters.ts';
import type { Parameter, Session, StatementResult } from '../../session/session.ts';
import type { CallContext } from './calls.ts';
import { type PreparedStatement, PreparedStatements } from './prepared-statements.ts';
import { resultMessages } from './result-messages.ts';
import type { Sessions } from './sessions.ts';
import { SQL_INFO_SCHEMA, sqlInfoMessages } from './sql-info.ts';
import { Tickets } from './tickets.ts';

const MAX_PARAMETER_BYTES = 64 << 20;
const SESSION_CLOSED = 1;

export const ACTIONS = [
  { type: 'CreatePreparedStatement', description: 'Prepares a statement with parameters' },
  { type: 'ClosePreparedStatement', description: 'Forgets a prepared statement' },
  { type: 'CloseSession', description: "Ends the caller's session" },
];

/** The meaning of each Flight method, by the Flight SQL command that it carries. */
export class FlightSql {
  readonly #sessions: Sessions;
  readonly #prepared = new PreparedStatements();
  readonly #tickets = new Tickets();

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
  }

  /** A statement without rows runs here, since some clients never fetch an empty result. */
  async getFlightInfo(descriptor: flight.FlightDescriptor, { caller, signal }: CallContext) {
    const command = unwrap(descriptor.cmd);
    if (command.name === 'CommandGetSqlInfo') {
      return flightInfo(descriptor, SQL_INFO_SCHEMA, descriptor.cmd);
    }
    const { session, sql, parameters } = this.#statement(this.#sessions.of(caller), command);
    const user = this.#sessions.loginOf(caller).role;
    const controller = new AbortController();
    const release = abortWith(signal, controller);
    const result = await session.execute(sql, parameters, controller.signal).finally(release);
    const statementHandle = Buffer.from(this.#tickets.issue({ user, result, controller }));
    const ticket = flight.TicketStatementQuery.encode({ statementHandle });
    return flightInfo(descriptor, schemaOf(result.columns), wrap('TicketStatementQuery', ticket));
  }

  async getSchema(descriptor: flight.FlightDescriptor, { caller }: CallContext) {
    const command = unwrap(descriptor.cmd);
    if (command.name === 'CommandGetSqlInfo') return { schema: framedSchema(SQL_INFO_SCHEMA) };
    const { session, sql, parameters } = this.#statement(this.#sessions.of(caller), command);
    const { columns } = await session.describe(sql, parameters.length > 0 ? parameters : undefined);
    return { schema: framedSchema(schemaOf(columns)) };
  }

  async *doGet({ ticket }: flight.Ticket, context: CallContext): AsyncIterable<IpcMessage> {
    const envelope = unwrap(ticket);
    if (envelope.name === 'CommandGetSqlInfo') {
      yield* sqlInfoMessages(decode(flight.CommandGetSqlInfo, envelope.body).info);
      return;
    }
    const result = await this.#resultOf(envelope, context);
    yield* resultMessages(result);
    context.trailers.set(STATISTICS_TRAILER, JSON.stringify(result.statistics()));
    const { rowsAffected } = result;
    if (rowsAffected !== undefined) context.trailers.set(ROWS_AFFECTED_TRAILER, `${rowsAffected}`);
  }

  async *doPut(
    messages: AsyncIterator<flight.FlightData>,
    { caller, signal }: CallContext,
  ): AsyncIterable<flight.PutResult.$Properties> {
    const first: flight.FlightData | undefined = (await messages.next()).value;
    if (!first?.flightDescriptor?.cmd) {
      throw new ShoalError('protocolViolation', 'DoPut must start with a Flight SQL command');
    }
    const { name, body } = unwrap(first.flightDescriptor.cmd);
    const session = this.#sessions.of(caller);
    switch (name) {
      case 'CommandStatementUpdate':
        // Clients wait for this answer before they end their side of the stream.
        yield await update(session, sqlIn(body), [[]], signal);
        return;
      case 'CommandPreparedStatementUpdate': {
        const { sql } = this.#prepared.get(session, handleIn(body));
        yield await update(session, sql, await receiveParameters(first, messages), signal);
        return;
      }
      case 'CommandPreparedStatementQuery': {
        const parameters = onlyRow(await receiveParameters(first, messages));
        this.#prepared.bind(session, handleIn(body), parameters);
        return;
      }
      default:
        throw unsupported(name);
    }
  }

  async *doAction({ type, body }: flight.Action, { caller }: CallContext) {
    switch (type) {
      case 'CreatePreparedStatement':
        yield { body: await this.#prepare(this.#sessions.of(caller), sqlIn(unwrap(body).body)) };
        return;
      case 'ClosePreparedStatement':
        this.#prepared.close(this.#sessions.of(caller), handleIn(unwrap(body).body));
        return;
      case 'CloseSession':
        await this.#sessions.end(caller);
        yield { body: flight.CloseSessionResult.encode({ status: SESSION_CLOSED }).finish() };
        return;
      default:
        throw unsupported(type);
    }
  }

  #statement(session: Session, { name, body }: Envelope): PreparedStatement {
    if (name === 'CommandStatementQuery') return { session, sql: sqlIn(body), parameters: [] };
    if (name === 'CommandPreparedStatementQuery')
      return this.#prepared.get(session, handleIn(body));
    throw unsupported(name);
  }

  async #resultOf({ name, body }: Envelope, context: CallContext): Promise<StatementResult> {
    if (name === 'DirectStatement') {
      const { sql, parameters } = decode(flight.DirectStatement, body);
      const row = onlyRow(decodeParameters(parameters.map((data) => new flight.FlightData(data))));
      return this.#sessions.of(context.caller).execute(sql, row, context.signal);
    }
    if (name !== 'TicketStatementQuery') throw unsupported(name);
    const { statementHandle } = decode(flight.TicketStatementQuery, body);
    const user = this.#sessions.loginOf(context.caller).role;
    const { result, controller } = this.#tickets.redeem(
      Buffer.from(statementHandle).toString(),
      user,
    );
    abortWith(context.signal, controller);
    return result;
  }

  async #prepare(session: Session, sql: string): Promise<Uint8Array> {
    const { columns, parameterTypes } = await session.describe(sql);
    const parameters = parameterTypes.map((type = VARCHAR, at) => ({ name: `$${at + 1}`, type }));
    const result = flight.ActionCreatePreparedStatementResult.encode({
      preparedStatementHandle: Buffer.from(this.#prepared.create(session, sql)),
      datasetSchema: framedSchema(schemaOf(columns)),
      parameterSchema: framedSchema(schemaOf(parameters)),
    });
    return wrap('ActionCreatePreparedStatementResult', result);
  }
}

function sqlIn(body: Uint8Array): string {
  return decode(flight.CommandStatementQuery, body).query;
}

function handleIn(body: Uint8Array): string {
  const { preparedStatementHandle } = decode(flight.CommandPreparedStatementQuery, body);
  return Buffer.from(preparedStatementHandle).toString();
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

async function receiveParameters(
  first: flight.FlightData,
  rest: AsyncIterator<flight.FlightData>,
): Promise<Parameter[][]> {
  const messages = [first];
  let bytes = 0;
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    // A message costs memory even when it is empty.
    bytes += 256 + next.value.dataHeader.length + next.value.dataBody.length;
    if (bytes > MAX_PARAMETER_BYTES) {
      const message = `more than ${MAX_PARAMETER_BYTES >> 20} MiB of parameters in one call`;
      throw new ShoalError('programLimitExceeded', message);
    }
    messages.push(next.value);
  }
  return decodeParameters(messages);
}

function onlyRow(rows: readonly Parameter[][]): Parameter[] {
  if (rows.length === 1) return rows[0];
  const message = `a query takes one row of parameters, not ${rows.length}`;
  throw new ShoalError('invalidParameterValue', message);
}

/** Runs a statement to its end for each row of parameters, and adds up the rows affected. */
async function update(
  session: Session,
  sql: string,
  rows: readonly Parameter[][],
  signal: AbortSignal,
): Promise<flight.PutResult.$Properties> {
  let recordCount = 0;
  for (const parameters of rows) {
    signal.throwIfAborted();
    const { batches, rowsAffected = 0 } = await session.execute(sql, parameters, signal);
    for await (const _ of batches) signal.throwIfAborted();
    recordCount += rowsAffected;
  }
  return { appMetadata: flight.DoPutUpdateResult.encode({ recordCount }).finish() };
}
