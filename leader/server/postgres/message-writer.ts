import type { Socket } from 'node:net';

const FLUSH_BYTES = 64 * 1024;
/** How long a client has to read the last message before its socket is closed. */
const LINGER_MS = 1000;

/** Gathers messages, and sends them when asked. */
export class MessageWriter {
  private buffer = Buffer.allocUnsafe(1024);
  private length = 0;

  constructor(private readonly socket: Socket) {}

  get isFull(): boolean {
    return this.length >= FLUSH_BYTES;
  }

  /** If `writeFields` throws, nothing of the message is sent. */
  message(type: string, writeFields: () => void = () => {}): void {
    const start = this.length;
    try {
      this.char(type).sized(writeFields, 4);
    } catch (error) {
      this.length = start;
      throw error;
    }
  }

  /** What `write` adds, after its length. */
  sized(write: () => void, ownBytes = 0): this {
    const at = this.reserve(4);
    write();
    this.buffer.writeInt32BE(this.length - at - 4 + ownBytes, at);
    return this;
  }

  char(char: string): this {
    const at = this.reserve(1);
    this.buffer[at] = char.charCodeAt(0);
    return this;
  }

  /** Signed or not. */
  int16(value: number): this {
    const at = this.reserve(2);
    this.buffer.writeUInt16BE(value & 0xffff, at);
    return this;
  }

  int32(value: number): this {
    const at = this.reserve(4);
    this.buffer.writeInt32BE(value | 0, at);
    return this;
  }

  int64(value: bigint): this {
    const at = this.reserve(8);
    this.buffer.writeBigInt64BE(value, at);
    return this;
  }

  float(value: number, bytes: 4 | 8): this {
    const at = this.reserve(bytes);
    if (bytes === 4) this.buffer.writeFloatBE(value, at);
    else this.buffer.writeDoubleBE(value, at);
    return this;
  }

  bytes(bytes: Uint8Array): this {
    const at = this.reserve(bytes.length);
    this.buffer.set(bytes, at);
    return this;
  }

  text(text: string): this {
    const at = this.reserve(Buffer.byteLength(text));
    this.buffer.write(text, at);
    return this;
  }

  /** It ends at a zero, so it can hold none. */
  string(text: string): this {
    return this.text(text.replaceAll('\0', '\uFFFD')).char('\0');
  }

  send(): void {
    if (this.length === 0) return;
    if (this.socket.writable) this.socket.write(Buffer.from(this.buffer.subarray(0, this.length)));
    this.length = 0;
    if (this.buffer.length > 4 * FLUSH_BYTES) this.buffer = Buffer.allocUnsafe(2 * FLUSH_BYTES);
  }

  /** Sends, and waits until the client has room for more or has gone. */
  async flush(): Promise<void> {
    const { socket } = this;
    this.send();
    if (!socket.writableNeedDrain) return;
    await new Promise<void>((resolve) => {
      const settle = () => {
        socket.off('drain', settle).off('close', settle);
        resolve();
      };
      socket.on('drain', settle).on('close', settle);
    });
  }

  /** Sends, and waits until the system has taken every byte or the client has gone. */
  async empty(): Promise<void> {
    this.send();
    if (this.socket.writable) await new Promise((taken) => this.socket.write('', taken));
  }

  /** To close at once, with bytes unread, would reset the connection and lose what was sent. */
  hangUp(): void {
    this.send();
    this.socket.removeAllListeners('data').resume().end();
    setTimeout(() => this.socket.destroy(), LINGER_MS).unref();
  }

  /** Gives where the bytes go. The buffer may be another afterwards. */
  private reserve(bytes: number): number {
    const at = this.length;
    if (at + bytes > this.buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, at + bytes));
      this.buffer.copy(larger, 0, 0, at);
      this.buffer = larger;
    }
    this.length += bytes;
    return at;
  }
}
