import type * as grpc from '@grpc/grpc-js';
import type { flight } from '../../../proto/generated/flight.js';
import { FLIGHT_METHODS } from '../../flight/methods.ts';
import type { Session } from '../../session/session.ts';
import { answer, stream } from './calls.ts';
import { ACTIONS, FlightSql } from './flight-sql.ts';
import { Sessions } from './sessions.ts';

type Unary<Request> = grpc.handleUnaryCall<Request, object>;
type Streaming<Request> = grpc.handleServerStreamingCall<Request, object>;
type Duplex<Request> = grpc.handleBidiStreamingCall<Request, object>;

/** Serves Arrow Flight SQL. Call it before the server listens. */
export function addFlightService(
  server: grpc.Server,
  openSession: () => Session,
): { close(): Promise<void> } {
  const sessions = new Sessions(openSession);
  const sql = new FlightSql(sessions);

  const handshake: Duplex<flight.Empty> = (call) =>
    stream(call, () => {
      call.sendMetadata(sessions.handshake());
      return [{}];
    });
  const getFlightInfo: Unary<flight.FlightDescriptor> = (call, reply) =>
    answer(call, reply, (context) => sql.getFlightInfo(call.request, context));
  const getSchema: Unary<flight.FlightDescriptor> = (call, reply) =>
    answer(call, reply, (context) => sql.getSchema(call.request, context));
  const doGet: Streaming<flight.Ticket> = (call) =>
    stream(call, (context) => sql.doGet(call.request, context));
  const doPut: Duplex<flight.FlightData> = (call) =>
    stream(call, (context) => sql.doPut(call.iterator({ destroyOnReturn: false }), context));
  const doAction: Streaming<flight.Action> = (call) =>
    stream(call, (context) => sql.doAction(call.request, context));
  const listActions: Streaming<flight.Empty> = (call) => stream(call, () => ACTIONS);

  const handlers = { handshake, getFlightInfo, getSchema, doGet, doPut, doAction, listActions };
  server.addService(FLIGHT_METHODS, handlers);
  return { close: () => sessions.close() };
}
