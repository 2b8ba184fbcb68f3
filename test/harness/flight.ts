import { once } from 'node:events';
import { promisify } from 'node:util';
import { type Client, Metadata } from '@grpc/grpc-js';
import { textRows } from '../../leader/client/rows.ts';
import { columnsOf } from '../../leader/flight/arrow-types.ts';
import { unwrap, wrap } from '../../leader/flight/envelope.ts';
import { IpcReader } from '../../leader/flight/flight-data.ts';
import { FLIGHT_METHODS } from '../../leader/flight/methods.ts';
import { encodeParameters } from '../../leader/flight/parameters.ts';
import { flight } from '../../proto/generated/flight.js';
import { dial } from '../../shared/rpc/client.ts';
import type { TlsTrust } from '../../shared/rpc/tls.ts';

const COMMAND = 2;

/** Takes the standard routes of Flight SQL, call by call, which Shoal's own client skips. */
export class FlightClient {
  headers = new Metadata();
  readonly #client: Client;

  constructor(address: string, tls?: TlsTrust) {
    this.#client = dial(address, tls);
  }

  close() {
    this.#client.close();
  }

  async handshake() {
    const call = this.#start('makeBidiStreamRequest', 'handshake');
    const [headers] = await once(call.end().resume(), 'metadata');
    return headers;
  }

  flightInfo(cmd) {
    const { path, requestSerialize, responseDeserialize } = FLIGHT_METHODS.getFlightInfo;
    const call = promisify(this.#client.makeUnaryRequest).bind(this.#client);
    return call(path, requestSerialize, responseDeserialize, { type: COMMAND, cmd }, this.headers);
  }

  async ticketFor(query) {
    const info = await this.flightInfo(statementMessage('CommandStatementQuery', query));
    return info.endpoint[0].ticket;
  }

  messages(ticket) {
    return this.#start('makeServerStreamRequest', 'doGet', ticket).toArray();
  }

  action(type, body?) {
    return this.#start('makeServerStreamRequest', 'doAction', { type, body }).toArray();
  }

  /** Like Apache's client, it waits for the answer before it ends its side. */
  async update(query) {
    const call = this.#start('makeBidiStreamRequest', 'doPut');
    const cmd = statementMessage('CommandStatementUpdate', query);
    call.write({ flightDescriptor: { type: COMMAND, cmd } });
    await once(call, 'data');
    call.end();
  }

  /** Gives the call, for the caller to write rows to and end. */
  startIngest(command) {
    const call = this.#start('makeBidiStreamRequest', 'doPut');
    const cmd = wrap('CommandStatementIngest', flight.CommandStatementIngest.encode(command));
    call.write({ flightDescriptor: { type: COMMAND, cmd } });
    return call;
  }

  async prepare(query) {
    const request = statementMessage('ActionCreatePreparedStatementRequest', query);
    const [{ body }] = await this.action('CreatePreparedStatement', request);
    return flight.ActionCreatePreparedStatementResult.decode(unwrap(body).body);
  }

  async execute(statement, parameters = []) {
    const command = flight.CommandPreparedStatementQuery.encode(statement);
    const cmd = wrap('CommandPreparedStatementQuery', command);
    if (parameters.length > 0) {
      const call = this.#start('makeBidiStreamRequest', 'doPut');
      call.write({ flightDescriptor: { type: COMMAND, cmd } });
      for (const message of encodeParameters(parameters)) call.write(message);
      await call.end().toArray();
    }
    const messages = await this.messages((await this.flightInfo(cmd)).endpoint[0].ticket);
    const reader = new IpcReader();
    const batches = messages.flatMap((message) => reader.read(message) ?? []);
    const columns = columnsOf(reader.schema.fields);
    const rows = [];
    for await (const row of textRows({ columns, batches })) rows.push(row);
    return rows;
  }

  #start(kind, method, ...request) {
    const { path, requestSerialize, responseDeserialize } = FLIGHT_METHODS[method];
    return this.#client[kind](
      path,
      requestSerialize,
      responseDeserialize,
      ...request,
      this.headers,
    );
  }
}

function statementMessage(name, query) {
  return wrap(name, flight.CommandStatementQuery.encode({ query }));
}
