import type { MethodDefinition } from '@grpc/grpc-js';
import { bytesOf } from '../memory/copy-bytes.ts';

/** The static side of a message class that protobufjs generated. */
interface MessageType<Fields, Message> {
  encode(fields: Fields): { finish(isView: boolean): Uint8Array };
  decode(bytes: Uint8Array): Message;
}

/** One end writes a message's plain fields; the other reads it with its defaults filled in. */
export interface Method<RequestFields, Request, ResponseFields, Response>
  extends Pick<MethodDefinition<unknown, unknown>, 'path' | 'requestStream' | 'responseStream'> {
  requestSerialize(fields: RequestFields): Buffer;
  requestDeserialize(bytes: Buffer): Request;
  responseSerialize(fields: ResponseFields): Buffer;
  responseDeserialize(bytes: Buffer): Response;
}

export function defineMethod<RequestFields, Request, ResponseFields, Response>(
  path: string,
  streams: 'neither' | 'request' | 'response' | 'both',
  request: MessageType<RequestFields, Request>,
  response: MessageType<ResponseFields, Response>,
): Method<RequestFields, Request, ResponseFields, Response> {
  return {
    path,
    requestStream: streams === 'request' || streams === 'both',
    responseStream: streams === 'response' || streams === 'both',
    requestSerialize: (fields) => bytesOf(request.encode(fields).finish(true)),
    requestDeserialize: (bytes) => request.decode(bytes),
    responseSerialize: (fields) => bytesOf(response.encode(fields).finish(true)),
    responseDeserialize: (bytes) => response.decode(bytes),
  };
}
