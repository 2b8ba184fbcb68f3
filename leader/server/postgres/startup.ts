// From a new socket to a login: TLS, the startup packet and SASL.

import type { Socket } from 'node:net';
import { type SecureContext, TLSSocket } from 'node:tls';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Login, Logins } from '../../access/logins.ts';
import { SCRAM_MECHANISM } from '../../access/scram.ts';
import type { Settings } from '../../session/settings.ts';
import {
  decodeText,
  type Fields,
  MAX_SMALL_MESSAGE_BYTES,
  MessageReader,
  malformed,
} from './message-reader.ts';
import { MessageWriter } from './message-writer.ts';

const CANCEL_REQUEST = 80_877_102;
const SSL_REQUEST = 80_877_103;
const GSS_REQUEST = 80_877_104;
const AUTHENTICATION = { ok: 0, sasl: 10, saslContinue: 11, saslFinal: 12 };

const PROTOCOL_OPTION = '_pq_.';
/** Every database's name leads to the one that there is. The last four are Redshift's drivers'. */
const NOT_SETTINGS = [
  'user',
  'database',
  'options',
  'client_protocol_version',
  'driver_version',
  'os_version',
  'plugin_name',
];

export type Greeting =
  | { readonly kind: 'cancel'; readonly id: number; readonly key: number }
  | { readonly kind: 'startup'; readonly parameters: ReadonlyMap<string, string> };

/** A socket and its messages, before and after it takes up TLS. */
export class Wire {
  reader: MessageReader;
  out: MessageWriter;

  constructor(private readonly socket: Socket) {
    this.reader = new MessageReader(socket);
    this.out = new MessageWriter(socket);
  }

  /** With `tls`, only a cancel request is taken in the clear. */
  async greet(tls: SecureContext | undefined): Promise<Greeting> {
    const unasked = new Set([SSL_REQUEST, GSS_REQUEST]);
    for (;;) {
      const fields = await this.reader.startupPacket();
      const code = fields.int32();
      if (code === CANCEL_REQUEST)
        return { kind: 'cancel', id: fields.int32(), key: fields.int32() };
      if (!unasked.delete(code)) {
        if (!tls || !unasked.has(SSL_REQUEST)) return this.readStartup(code, fields);
        throw new ShoalError('invalidAuthorization', 'this server takes only TLS connections', {
          hint: 'Connect with sslmode=require or verify-full.',
        });
      }
      if (tls && code === SSL_REQUEST) this.startTls(tls);
      else this.out.char('N').send();
    }
  }

  async logIn(logins: Logins, user: string | undefined): Promise<Login> {
    if (!user) throw new ShoalError('invalidAuthorization', 'the startup packet names no user');
    const attempt = await logins.attempt(user);
    if (!attempt.asksPassword) return attempt.withoutPassword();
    const initial = await this.challenge(AUTHENTICATION.sasl, `${SCRAM_MECHANISM}\0\0`);
    if (initial.string() !== SCRAM_MECHANISM) throw malformed('it names another SASL mechanism');
    const { serverFirst, finish } = attempt.withScram(decodeText(initial.bytes(initial.int32())));
    const final = await this.challenge(AUTHENTICATION.saslContinue, serverFirst);
    const { serverFinal, login } = finish(decodeText(final.rest()));
    this.authentication(AUTHENTICATION.saslFinal, serverFinal);
    return login;
  }

  welcome({ user, isAdministrator }: Login, id: number, key: number): void {
    const { out } = this;
    this.authentication(AUTHENTICATION.ok);
    out.message('S', () => out.string('session_authorization').string(user));
    out.message('S', () => out.string('is_superuser').string(isAdministrator ? 'on' : 'off'));
    out.message('K', () => out.int32(id).int32(key));
  }

  private startTls(secureContext: SecureContext): void {
    this.reader.detach();
    this.out.char('S').send();
    const secure = new TLSSocket(this.socket, { isServer: true, secureContext });
    secure.on('error', () => secure.destroy()).on('end', () => secure.destroy());
    this.reader = new MessageReader(secure);
    this.out = new MessageWriter(secure);
  }

  private readStartup(version: number, fields: Fields): Greeting {
    const [major, minor] = [version >>> 16, version & 0xffff];
    if (major !== 3) {
      const message = `protocol ${major}.${minor} is not supported: this is PostgreSQL's port, for 3.0`;
      throw new ShoalError('featureNotSupported', message);
    }
    const parameters = new Map<string, string>();
    for (let name = fields.string(); name !== ''; name = fields.string()) {
      parameters.set(name, fields.string());
    }
    fields.end();
    const unknown = [...parameters.keys()].filter((name) => name.startsWith(PROTOCOL_OPTION));
    if (minor > 0 || unknown.length > 0) {
      this.out.message('v', () => {
        this.out.int32(major << 16).int32(unknown.length);
        for (const name of unknown) this.out.string(name);
      });
    }
    for (const name of unknown) parameters.delete(name);
    return { kind: 'startup', parameters };
  }

  private async challenge(code: number, text: string): Promise<Fields> {
    this.authentication(code, text);
    this.out.send();
    const limit = (type: string) => (type === 'p' ? MAX_SMALL_MESSAGE_BYTES : undefined);
    return (await this.reader.next(limit)).fields;
  }

  private authentication(code: number, text = ''): void {
    this.out.message('R', () => this.out.int32(code).text(text));
  }
}

/** What a client starts with is what RESET goes back to. */
export function applyParameters(settings: Settings, parameters: ReadonlyMap<string, string>): void {
  const direct = [...parameters].filter(([name]) => !NOT_SETTINGS.includes(name));
  for (const [name, text] of [...readOptions(parameters.get('options') ?? ''), ...direct]) {
    settings.setDefault({ text: name, offset: 0 }, { text, offset: 0 });
  }
}

/** `-c name=value` and `--name=value`, in which a backslash protects a space. */
function* readOptions(options: string): Iterable<[name: string, value: string]> {
  const words = (options.match(/(?:\\.|\S)+/gs) ?? []).map((word) => word.replace(/\\(.)/gs, '$1'));
  for (let at = 0; at < words.length; at++) {
    const option = words[at] === '-c' ? `-c${words[++at] ?? ''}` : words[at];
    const [, name, value] = /^-[c-]([^=]+)=(.*)$/s.exec(option) ?? [];
    if (name === undefined) {
      const hint = 'Write each as -c name=value.';
      throw new ShoalError('syntaxError', `invalid startup option "${option}"`, { hint });
    }
    yield [name.replaceAll('-', '_'), value];
  }
}
