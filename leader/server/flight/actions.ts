import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { schemaOf } from '../../flight/arrow-types.ts';
import { decode, idOf, unwrap, wrap } from '../../flight/envelope.ts';
import { framedSchema } from '../../flight/flight-data.ts';
import { PROGRESS_ACTION } from '../../flight/methods.ts';
import type { Session } from '../../session/session.ts';
import type { CallContext } from './calls.ts';
import { handleIn, type PreparedStatements } from './prepared-statements.ts';
import { getOptions, setOptions } from './session-options.ts';
import type { Sessions } from './sessions.ts';
import type { Tickets } from './tickets.ts';
import type { Transactions } from './transactions.ts';

/** What the service keeps between calls. */
export interface FlightState {
  readonly sessions: Sessions;
  readonly prepared: PreparedStatements;
  readonly tickets: Tickets;
  readonly transactions: Transactions;
}

interface ActionCall extends CallContext, FlightState {
  readonly session: Session;
  /** Flight SQL's requests and results lie in an Any, and Flight's own do not. */
  readonly body: Uint8Array;
}

type Reply = Uint8Array | undefined;

interface Action {
  readonly description: string;
  run(call: ActionCall): Reply | Promise<Reply>;
}

const SESSION_CLOSED = 1;
const CANCELLED = 1;
const NOT_CANCELLABLE = 3;
const COMMIT_OR_RELEASE = 1;
const ROLL_BACK = 2;

const action = (type: string, description: string, run: Action['run']) =>
  [type, { description, run }] as const;

export const ACTIONS: ReadonlyMap<string, Action> = new Map([
  action('CreatePreparedStatement', 'Prepares a statement with parameters', prepare),
  action('ClosePreparedStatement', 'Forgets a prepared statement', closePrepared),
  action('BeginTransaction', 'Starts a transaction', beginTransaction),
  action('EndTransaction', 'Commits or rolls back a transaction', endTransaction),
  action('BeginSavepoint', 'Marks a point in a transaction', beginSavepoint),
  action('EndSavepoint', 'Releases or returns to a savepoint', endSavepoint),
  action('CancelFlightInfo', 'Cancels a query', cancelFlightInfo),
  action('CancelQuery', 'Cancels a query, for older clients', cancelQuery),
  action('SetSessionOptions', "Changes the session's settings", setSessionOptions),
  action('GetSessionOptions', "Gives the session's settings", getSessionOptions),
  action('CloseSession', "Ends the caller's session", closeSession),
  action(PROGRESS_ACTION, "Tells how far the session's statement has got", progress),
]);

async function prepare({ session, body, prepared, transactions }: ActionCall): Promise<Reply> {
  const { query: sql, transactionId } = decode(flight.CommandStatementQuery, unwrap(body).body);
  const transaction = idOf(transactionId);
  const { columns, parameterTypes } = await transactions.within(session, transaction).describe(sql);
  const parameters = parameterTypes.map((type = VARCHAR, at) => ({ name: `$${at + 1}`, type }));
  const result = flight.ActionCreatePreparedStatementResult.encode({
    preparedStatementHandle: Buffer.from(prepared.create(session, sql, transaction)),
    datasetSchema: framedSchema(schemaOf(columns)),
    parameterSchema: framedSchema(schemaOf(parameters)),
  });
  return wrap('ActionCreatePreparedStatementResult', result);
}

function closePrepared({ session, body, prepared }: ActionCall): undefined {
  prepared.close(session, handleIn(unwrap(body).body));
}

async function beginTransaction({ session, signal, transactions }: ActionCall): Promise<Reply> {
  const id = Buffer.from(await transactions.begin(session, signal));
  return wrap('ActionBeginTransactionResult', flight.TransactionHandle.encode({ id }));
}

async function beginSavepoint({ session, body, signal, transactions }: ActionCall): Promise<Reply> {
  const transaction = idOf(decode(flight.TransactionHandle, unwrap(body).body).id);
  const id = Buffer.from(await transactions.beginSavepoint(session, transaction, signal));
  return wrap('ActionBeginSavepointResult', flight.TransactionHandle.encode({ id }));
}

async function endTransaction(call: ActionCall): Promise<undefined> {
  const { id, keeps } = endingIn(call.body);
  await call.transactions.end(call.session, id, keeps, call.signal);
}

async function endSavepoint(call: ActionCall): Promise<undefined> {
  const { id, keeps } = endingIn(call.body);
  await call.transactions.endSavepoint(call.session, id, keeps, call.signal);
}

function endingIn(body: Uint8Array) {
  const { id, action } = decode(flight.ActionEndTransactionRequest, unwrap(body).body);
  if (action !== COMMIT_OR_RELEASE && action !== ROLL_BACK) {
    throw new ShoalError('protocolViolation', 'the request does not say whether to roll back');
  }
  return { id: idOf(id), keeps: action === COMMIT_OR_RELEASE };
}

function cancelFlightInfo(call: ActionCall): Reply {
  return cancel(call.body, call).finish();
}

function cancelQuery(call: ActionCall): Reply {
  return wrap('ActionCancelQueryResult', cancel(unwrap(call.body).body, call));
}

function cancel(request: Uint8Array, { caller, sessions, tickets }: ActionCall) {
  const { endpoint } = decode(flight.FlightInfo, decode(flight.CancelRequest, request).info);
  const { name, body } = unwrap(endpoint.at(0)?.ticket?.ticket ?? new Uint8Array());
  const isCancelled =
    name === 'TicketStatementQuery' && tickets.cancel(body, sessions.loginOf(caller).role);
  return flight.CancelResult.encode({ status: isCancelled ? CANCELLED : NOT_CANCELLABLE });
}

function setSessionOptions({ session, body }: ActionCall): Reply {
  const { sessionOptions } = decode(flight.SessionOptions, body);
  const result = setOptions(session.settings, sessionOptions);
  return flight.SetSessionOptionsResult.encode(result).finish();
}

async function getSessionOptions({ session, signal }: ActionCall): Promise<Reply> {
  const schema = await session.inspect(async ({ names }) => names.currentSchema(), signal);
  return flight.SessionOptions.encode(getOptions(session.settings, schema)).finish();
}

async function closeSession({ caller, sessions }: ActionCall): Promise<Reply> {
  await sessions.end(caller);
  return flight.CloseSessionResult.encode({ status: SESSION_CLOSED }).finish();
}

function progress({ session }: ActionCall): Reply {
  const record = session.running;
  if (!record) return undefined;
  return flight.Progress.encode({ status: record.status, share: record.progress }).finish();
}
