import { flight } from '../../proto/generated/flight.js';
import { defineMethod } from '../../shared/rpc/method.ts';

const SERVICE = '/arrow.flight.protocol.FlightService';
const { Action, ActionType, Empty, FlightData, FlightDescriptor, FlightInfo, PollInfo } = flight;

/** The methods that Shoal serves. gRPC refuses the others by name, as unimplemented. */
export const FLIGHT_METHODS = {
  handshake: defineMethod(`${SERVICE}/Handshake`, 'both', Empty, Empty),
  getFlightInfo: defineMethod(`${SERVICE}/GetFlightInfo`, 'neither', FlightDescriptor, FlightInfo),
  pollFlightInfo: defineMethod(`${SERVICE}/PollFlightInfo`, 'neither', FlightDescriptor, PollInfo),
  getSchema: defineMethod(`${SERVICE}/GetSchema`, 'neither', FlightDescriptor, flight.SchemaResult),
  doGet: defineMethod(`${SERVICE}/DoGet`, 'response', flight.Ticket, FlightData),
  doPut: defineMethod(`${SERVICE}/DoPut`, 'both', FlightData, flight.PutResult),
  doAction: defineMethod(`${SERVICE}/DoAction`, 'response', Action, flight.Result),
  listActions: defineMethod(`${SERVICE}/ListActions`, 'response', Empty, ActionType),
};

/** The trailer of a DoGet that holds its `QueryStatistics`, as JSON. */
export const STATISTICS_TRAILER = 'shoal-statistics';
/** The trailer of a DoGet whose statement writes rows. */
export const ROWS_AFFECTED_TRAILER = 'shoal-rows-affected';
/** Shoal's own action, for the shell's progress bar. */
export const PROGRESS_ACTION = 'ShoalProgress';
