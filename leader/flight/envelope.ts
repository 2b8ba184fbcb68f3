import { flight } from '../../proto/generated/flight.js';
import { ShoalError } from '../../shared/errors/shoal-error.ts';

/** Flight SQL wraps its messages in an Any, and knows each by the last word of the type's URL. */
export interface Envelope {
  readonly name: string;
  readonly body: Uint8Array;
}

export function wrap(name: string, message: { finish(): Uint8Array }): Uint8Array {
  const owner = name === 'DirectStatement' ? 'shoal' : 'arrow.flight.protocol.sql';
  const typeUrl = `type.googleapis.com/${owner}.${name}`;
  return flight.Any.encode({ typeUrl, value: message.finish() }).finish();
}

export function unwrap(bytes: Uint8Array): Envelope {
  const { typeUrl, value } = decode(flight.Any, bytes);
  return { name: typeUrl.slice(typeUrl.lastIndexOf('.') + 1), body: value };
}

export function decode<Message>(
  codec: { decode(bytes: Uint8Array): Message },
  bytes: Uint8Array,
): Message {
  try {
    // An absent field of bytes is an empty plain array.
    return codec.decode(bytes.length === 0 ? new Uint8Array() : bytes);
  } catch {
    throw new ShoalError('protocolViolation', 'the request is not a Flight SQL message');
  }
}

/** The handles that Shoal gives out are text. Empty for one that is absent. */
export function idOf(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString();
}
