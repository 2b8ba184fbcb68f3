// A client that sends any messages in any order, written from the protocol's documentation.

import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';

type Part = string | Uint8Array;

export const int16 = (value: number) => Buffer.from([value >> 8, value]);
export const int32 = (value: number) => Buffer.concat([int16(value >> 16), int16(value)]);
const list = (items: readonly Uint8Array[]) => Buffer.concat([int16(items.length), ...items]);

/** A string among the parts gets its closing zero. */
export function message(type: string, ...parts: Part[]) {
  const body = Buffer.concat(
    parts.map((part) => (typeof part === 'string' ? Buffer.from(`${part}\0`) : part)),
  );
  return Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);
}

export const startup = (parameters = {}, version = 3 << 16) =>
  message(
    '',
    int32(version),
    ...Object.entries({ user: 'admin', database: 'dev', ...parameters }).flat(),
    '',
  );
export const SSL_REQUEST = message('', int32(80_877_103));
export const cancelRequest = (key: Uint8Array) => message('', int32(80_877_102), key);

export const query = (sql: string) => message('Q', sql);
export const parse = (sql: string, name = '', oids: number[] = []) =>
  message('P', name, sql, list(oids.map(int32)));
export const describe = (kind: 'S' | 'P', name = '') => message('D', kind + name);
export const close = (kind: 'S' | 'P', name = '') => message('C', kind + name);
export const execute = (portal = '', rows = 0) => message('E', portal, int32(rows));
export const copyData = (data: Part) => message('d', Buffer.from(data));
export const COPY_DONE = message('c');
export const SYNC = message('S');
export const FLUSH = message('H');

/** Strings go as text, and bytes as binary. */
export function bind(
  values: (Part | null)[] = [],
  { portal = '', statement = '', results = [0] } = {},
) {
  const formats = values.map((value) => int16(Number(value instanceof Uint8Array)));
  const sized = (value: Part | null) =>
    value === null
      ? int32(-1)
      : Buffer.concat([int32(Buffer.byteLength(value)), Buffer.from(value)]);
  return message(
    'B',
    portal,
    statement,
    list(formats),
    list(values.map(sized)),
    list(results.map(int16)),
  );
}

/** Parse, Bind and Execute. */
export const run = (sql: string, values: (Part | null)[] = []) =>
  Buffer.concat([parse(sql), bind(values), execute()]);

export interface Reply {
  readonly type: string;
  readonly body: Buffer;
}

export function valuesOf({ body }: Reply) {
  let at = 2;
  return Array.from({ length: body.readUInt16BE() }, () => {
    const length = body.readInt32BE(at);
    at += 4 + Math.max(length, 0);
    return length < 0 ? null : body.subarray(at - length, at);
  });
}

export function fieldsOf({ body }: Reply): Record<string, string> {
  return Object.fromEntries(
    body
      .toString()
      .split('\0')
      .filter(Boolean)
      .map((field) => [field[0], field.slice(1)]),
  );
}

export function columnsOf({ body }: Reply) {
  let at = 2;
  return Array.from({ length: body.readUInt16BE() }, () => {
    const end = body.indexOf(0, at);
    const name = body.toString('utf8', at, end);
    at = end + 19;
    const [oid, size, modifier] = [
      body.readInt32BE(end + 7),
      body.readInt16BE(end + 11),
      body.readInt32BE(end + 13),
    ];
    return { name, oid, size, modifier, format: body.readInt16BE(end + 17) };
  });
}

/** All of a reply on which two servers must agree. Errors are worded freely. */
export function summary(reply: Reply): string {
  const { type, body } = reply;
  const shown = (bytes: Buffer | null) =>
    bytes && /[^ -~\n\t]/.test(bytes.toString('latin1'))
      ? `0x${bytes.toString('hex')}`
      : `${bytes}`;
  if (type === 'D') return `D ${valuesOf(reply).map(shown).join('|')}`;
  if (type === 'T')
    return `T ${columnsOf(reply)
      .map((column) => Object.values(column).join(':'))
      .join('|')}`;
  if (type === 'E' || type === 'N') return `${type} ${fieldsOf(reply).S} ${fieldsOf(reply).C}`;
  const text = 'CS'.includes(type) ? body.toString().replaceAll('\0', ' ') : shown(body);
  return `${type} ${text}`.trimEnd();
}

/** It reads only when asked, so a test can stall it. With `ca`, it takes up TLS. */
export async function dial(port: number, ca?: Buffer) {
  let socket = connect(port, '127.0.0.1').setNoDelay();
  await once(socket, 'connect');
  if (ca) {
    socket.write(SSL_REQUEST);
    await once(socket, 'data');
    socket = connectTls({ socket, ca, host: '127.0.0.1' });
    await once(socket, 'secureConnect');
  }
  const chunks = socket[Symbol.asyncIterator]();
  let buffer = Buffer.alloc(0);

  /** Undefined once the server has hung up. */
  async function take(length: number) {
    while (buffer.length < length) {
      const { done, value } = await chunks.next().catch(() => ({ done: true, value: undefined }));
      if (done) return undefined;
      buffer = Buffer.concat([buffer, value]);
    }
    const taken = buffer.subarray(0, length);
    buffer = buffer.subarray(length);
    return taken;
  }

  /** Up to a reply of one of these types, or to the end of the connection. */
  async function until(types = 'Z') {
    const replies: Reply[] = [];
    for (let header = await take(5); header; header = await take(5)) {
      const type = String.fromCharCode(header[0]);
      replies.push({ type, body: (await take(header.readInt32BE(1) - 4)) ?? Buffer.alloc(0) });
      if (types.includes(type)) break;
    }
    return replies;
  }

  const send = (...messages: Uint8Array[]) => void socket.write(Buffer.concat(messages));
  /** Sends, and sums up the replies as far as ReadyForQuery. */
  async function ask(...messages: Uint8Array[]) {
    send(...messages);
    return (await until()).map(summary);
  }
  socket.on('error', () => {});
  return { socket, take, until, send, ask };
}

export async function logIn(port: number, parameters = {}) {
  const wire = await dial(port);
  wire.send(startup(parameters));
  const greeting = await wire.until();
  const key = greeting.find(({ type }) => type === 'K')?.body ?? Buffer.alloc(8);
  return { ...wire, greeting, key, id: key.readInt32BE() };
}
