import type * as grpc from '@grpc/grpc-js';
import type { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { RpcServer } from '../../../shared/rpc/server.ts';
import type { Login, Logins } from '../../access/logins.ts';
import { FLIGHT_METHODS } from '../../flight/methods.ts';
import { statusOfError } from '../../flight/status.ts';
import type { Session } from '../../session/session.ts';
import { ACTIONS } from './actions.ts';
import { answer, stream } from './calls.ts';
import { FlightSql } from './flight-sql.ts';
import { Sessions } from './sessions.ts';

type Unary<Request> = grpc.handleUnaryCall<Request, object>;
type Streaming<Request> = grpc.handleServerStreamingCall<Request, object>;
type Duplex<Request> = grpc.handleBidiStreamingCall<Request, object>;

/** Serves Arrow Flight SQL. Call it before the server listens. */
export function addFlightService(
  server: RpcServer,
  openSession: (login: Login) => Session,
  logins: Logins,
): { close(): Promise<void> } {
  const sessions = new Sessions(openSession, logins);
  const sql = new FlightSql(sessions);

  // It reads no message, so flow control bounds what a stranger can send.
  const handshake: Duplex<flight.Empty> = (call) =>
    stream(call, async function* () {
      call.sendMetadata(await sessions.handshake(call));
      server.loggedIn(call);
      yield {};
    });
  const getFlightInfo: Unary<flight.FlightDescriptor> = (call, reply) =>
    answer(call, reply, (context) => sql.getFlightInfo(call.request, context));
  // A query runs as it is read, so its one endpoint is known from the start.
  const pollFlightInfo: Unary<flight.FlightDescriptor> = (call, reply) =>
    answer(call, reply, async (context) => ({
      info: await sql.getFlightInfo(call.request, context),
    }));
  const getSchema: Unary<flight.FlightDescriptor> = (call, reply) =>
    answer(call, reply, (context) => sql.getSchema(call.request, context));
  const doGet: Streaming<flight.Ticket> = (call) =>
    stream(call, (context) => sql.doGet(call.request, context));
  const doPut: Duplex<flight.FlightData> = (call) =>
    stream(call, (context) => sql.doPut(call.iterator({ destroyOnReturn: false }), context));
  const doAction: Streaming<flight.Action> = (call) =>
    stream(call, (context) => sql.doAction(call.request, context));
  const listActions: Streaming<flight.Empty> = (call) =>
    stream(call, () => [...ACTIONS].map(([type, { description }]) => ({ type, description })));

  const handlers = {
    handshake,
    getFlightInfo,
    pollFlightInfo,
    getSchema,
    doGet,
    doPut,
    doAction,
    listActions,
  };
  const { handshake: _, ...afterLogin } = FLIGHT_METHODS;
  server.guard(afterLogin, (caller) => {
    try {
      sessions.loginOf(caller);
      return undefined;
    } catch (error) {
      return statusOfError(ShoalError.from(error));
    }
  });
  server.addService(FLIGHT_METHODS, handlers);
  return { close: () => sessions.close() };
}
