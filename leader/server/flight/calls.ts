import {
  Metadata,
  type ServerDuplexStream,
  type ServerUnaryCall,
  type ServerWritableStream,
  type sendUnaryData,
} from '@grpc/grpc-js';
import { type Caller, callSignal, send } from '../../../shared/rpc/server.ts';
import { statusOfError } from '../../flight/status.ts';
import { clientError } from '../client-error.ts';

/** Enough that a small result never waits, and that the next batch is made while one is sent. */
const MESSAGES_IN_FLIGHT = 3;

/** What a handler knows of the call that it serves. */
export interface CallContext {
  readonly caller: Caller;
  /** Aborts when the call is over, as it is when the client goes away. */
  readonly signal: AbortSignal;
  readonly trailers: Metadata;
}

export function answer<Response>(
  call: ServerUnaryCall<unknown, Response>,
  reply: sendUnaryData<Response>,
  handler: (context: CallContext) => Promise<Response>,
): void {
  handler({ caller: call, signal: callSignal(call), trailers: new Metadata() }).then(
    (response) => reply(null, response),
    (error) => reply(statusOfError(clientError(error))),
  );
}

/** Pulls a response only when the client has room for it, and always ends with a status. */
export async function stream<Response>(
  call: ServerWritableStream<unknown, Response> | ServerDuplexStream<unknown, Response>,
  handler: (context: CallContext) => AsyncIterable<Response> | Iterable<Response>,
): Promise<void> {
  const context = { caller: call, signal: callSignal(call), trailers: new Metadata() };
  try {
    for await (const response of handler(context)) {
      const sent = send(call, response);
      if (call.writableLength >= MESSAGES_IN_FLIGHT) await sent;
      if (call.cancelled) return;
    }
    call.end(context.trailers);
  } catch (error) {
    if (!call.cancelled) call.emit('error', statusOfError(clientError(error)));
  }
}
