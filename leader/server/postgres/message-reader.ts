import { isUtf8 } from 'node:buffer';
import type { Socket } from 'node:net';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';

/** Of all messages before login, and of those after it that carry no SQL and no data. */
export const MAX_SMALL_MESSAGE_BYTES = 10_000;
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** The socket is read this far ahead, which is how a client's leaving is seen during a query. */
const READ_AHEAD_BYTES = 64 * 1024;

/** An error after which the connection is closed. */
export class FatalError extends ShoalError {}

/** The most bytes of a message of this type, or undefined if none is expected. */
export type MessageLimit = (type: string) => number | undefined;

/** For a client that has logged in. */
export const frontendLimit: MessageLimit = (type) => {
  if ('QPBFd'.includes(type)) return MAX_MESSAGE_BYTES;
  return 'DECHSXcf'.includes(type) ? MAX_SMALL_MESSAGE_BYTES : undefined;
};

export interface Message {
  readonly type: string;
  readonly fields: Fields;
}

/** Cuts what a client sends into messages. Nothing is set aside for bytes that have not come. */
export class MessageReader {
  private chunks: Buffer[] = [];
  private buffered = 0;
  private wanted = 0;
  private wake = () => {};

  constructor(private readonly socket: Socket) {
    socket.on('data', this.receive).on('close', () => this.wake());
  }

  /** The packet that opens a connection has no type. */
  async startupPacket(): Promise<Fields> {
    return this.body((await this.take(4)).readInt32BE(), MAX_SMALL_MESSAGE_BYTES);
  }

  async next(limitOf: MessageLimit): Promise<Message> {
    const header = await this.take(5);
    const type = String.fromCharCode(header[0]);
    const limit = limitOf(type);
    if (limit === undefined) {
      throw new FatalError('protocolViolation', `unexpected message of type ${header[0]}`);
    }
    return { type, fields: await this.body(header.readInt32BE(1), limit) };
  }

  /** Hands the socket to TLS. Bytes that came early would pass for encrypted ones. */
  detach(): void {
    if (this.buffered > 0) {
      throw new FatalError('protocolViolation', 'unencrypted data came after the request for TLS');
    }
    this.socket.off('data', this.receive);
  }

  private async body(length: number, limit: number): Promise<Fields> {
    if (length < 4) throw new FatalError('protocolViolation', `invalid message length ${length}`);
    if (length - 4 > limit) {
      const sizes = `${length - 4} bytes, and the limit is ${limit}`;
      throw new FatalError('programLimitExceeded', `a message is too large: it has ${sizes}`);
    }
    return new Fields(await this.take(length - 4));
  }

  private async take(length: number): Promise<Buffer> {
    this.wanted = length;
    while (this.buffered < length && !this.socket.destroyed) {
      this.socket.resume();
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    this.wanted = 0;
    if (this.socket.destroyed) throw clientGone();
    if ((this.chunks[0]?.length ?? -1) < length) this.chunks = [Buffer.concat(this.chunks)];
    const [first] = this.chunks;
    if (first.length === length) this.chunks.shift();
    else this.chunks[0] = first.subarray(length);
    this.buffered -= length;
    if (this.buffered < READ_AHEAD_BYTES) this.socket.resume();
    return first.subarray(0, length);
  }

  private readonly receive = (chunk: Buffer): void => {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    if (this.buffered >= this.wanted) this.wake();
    if (this.buffered >= this.wanted + READ_AHEAD_BYTES) this.socket.pause();
  };
}

export function clientGone(): FatalError {
  return new FatalError('connectionFailure', 'the client has gone');
}

/** Reads a message's fields in order. */
export class Fields {
  private at = 0;

  constructor(private readonly body: Buffer) {}

  bytes(length: number): Buffer {
    if (length < 0 || length > this.body.length - this.at) throw malformed('it is too short');
    this.at += length;
    return this.body.subarray(this.at - length, this.at);
  }

  rest(): Buffer {
    return this.bytes(this.body.length - this.at);
  }

  char(): string {
    return String.fromCharCode(this.bytes(1)[0]);
  }

  uint16(): number {
    return this.bytes(2).readUInt16BE();
  }

  int32(): number {
    return this.bytes(4).readInt32BE();
  }

  string(): string {
    const end = this.body.indexOf(0, this.at);
    if (end < 0) throw malformed('a string has no end');
    return decodeText(this.bytes(end + 1 - this.at).subarray(0, -1));
  }

  /** After its length, which is -1 for NULL. */
  value(): Buffer | null {
    const length = this.int32();
    return length === -1 ? null : this.bytes(length);
  }

  /** After their count. */
  list<Item>(item: () => Item): Item[] {
    return Array.from({ length: this.uint16() }, item);
  }

  end(): void {
    if (this.at < this.body.length) throw malformed('it is too long');
  }
}

export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new ShoalError('characterNotInRepertoire', 'invalid byte sequence for encoding "UTF8"');
}

export function malformed(reason: string): ShoalError {
  return new ShoalError('protocolViolation', `malformed message: ${reason}`);
}
