import { readBoolean } from '../types/parse.ts';
import { MAX_DECIMAL_PRECISION } from '../types/sql-type.ts';
import { badAddress, type Pairs, readPairs } from './address-text.ts';
import type { RemoteAddress, RemoteTls, RemoteType, TypeChoices } from './remote.ts';

/** Each setting, with its other names in libpq, MySQL's clients and DuckDB. */
const SETTINGS = {
  host: ['hostname', 'hostaddr', 'server', 'socket', 'unix_socket'],
  port: [],
  dbname: ['database', 'db'],
  user: ['username'],
  password: ['passwd', 'pwd'],
  sslmode: ['ssl', 'usessl'],
  sslrootcert: ['ssl_ca'],
  sslcert: [],
  sslkey: [],
  channel_binding: [],
  connect_timeout: [],
  application_name: [],
  options: [],
  numeric: [],
  tinyint1_as_boolean: ['tinyint1isbit'],
};
type Setting = keyof typeof SETTINGS;
type Settings = Partial<Record<Setting, string>>;

/** Pasted addresses have these, for matters that Shoal settles itself. */
const IGNORED = /^(charset|clientencoding|keepalives.*|gssencmode|pgbouncer|servertimezone)$/;

const TLS_MODES: Readonly<Record<RemoteTls['mode'], RegExp>> = {
  disable: /^(disabled?|false|0)$/i,
  prefer: /^(prefer|preferred|allow)$/i,
  require: /^(required?|true|1)$/i,
  'verify-ca': /^verify[-_]ca$/i,
  'verify-full': /^verify[-_](full|identity)$/i,
};

const DEFAULT_PORTS = { postgres: 5432, mysql: 3306 };
const CONNECT_TIMEOUT_SECONDS = 10;

const folded = (key: string) => key.toLowerCase().replace(/[-_]/g, '');

const SETTING_NAMES = new Map(
  (Object.keys(SETTINGS) as Setting[]).flatMap((setting) =>
    [setting, ...SETTINGS[setting]].map((name) => [folded(name), setting]),
  ),
);

function settingsOf(type: RemoteType, pairs: Pairs): Settings {
  const settings: Settings = {};
  let previous: Setting | undefined;
  for (const [key, value] of pairs) {
    const setting = SETTING_NAMES.get(folded(key));
    if (setting && value !== '') settings[setting] = value;
    if (!setting && !IGNORED.test(folded(key))) {
      // It may be the rest of a password that lacks its quotes.
      const named = previous === 'password' ? 'after the password' : `"${key}"`;
      const hint = `The settings are ${Object.keys(SETTINGS).join(', ')}.`;
      throw badAddress(type, `unknown setting ${named}`, hint);
    }
    previous = setting;
  }
  return settings;
}

function givenSettings(
  type: RemoteType,
  target: string,
  credentials: Readonly<Record<string, string>>,
): Settings {
  return {
    ...settingsOf(type, Object.entries(credentials)),
    ...settingsOf(type, readPairs(type, target)),
  };
}

/** Whether it says where the server is, and not only which database or user is meant. */
export function namesServer(
  type: RemoteType,
  target: string,
  credentials: Readonly<Record<string, string>>,
): boolean {
  const { host, port } = givenSettings(type, target, credentials);
  return host !== undefined || port !== undefined;
}

/**
 * `credentials` are a secret's settings, which the target's own override. Nothing comes from `PG*`
 * variables or option files: they are the server's, and the host is the user's choice.
 */
export function parseAddress(
  type: RemoteType,
  target: string,
  credentials: Readonly<Record<string, string>>,
  label: string,
): RemoteAddress {
  const settings = givenSettings(type, target, credentials);
  const { host = 'localhost', user = process.env.USER } = settings;
  if (!/^[\w.:%-]+$/.test(host)) {
    const hint = 'Give one host name or IP address. Every node connects to it, over TCP.';
    throw badAddress(type, 'the host is a socket, a list or no name', hint);
  }
  if (!user) throw badAddress(type, 'it names no user');
  const timeout = wholeNumber(type, settings, 'connect_timeout', 3600) || CONNECT_TIMEOUT_SECONDS;
  return {
    type,
    label,
    host,
    port: wholeNumber(type, settings, 'port', 65_535) || DEFAULT_PORTS[type],
    database: settings.dbname,
    user,
    password: settings.password,
    tls: tlsOf(type, settings),
    connectTimeoutMs: 1000 * timeout,
    applicationName: settings.application_name ?? 'shoal',
    serverOptions: settings.options,
    choices: choicesOf(type, settings),
  };
}

function wholeNumber(type: RemoteType, settings: Settings, setting: Setting, max: number) {
  const text = settings[setting];
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
  throw badAddress(type, `${setting} must be a whole number up to ${max}`);
}

function tlsOf(type: RemoteType, settings: Settings): RemoteTls {
  const { sslrootcert, sslcert: certFile, sslkey: keyFile } = settings;
  const isSystem = sslrootcert === 'system';
  const { sslmode = isSystem ? 'verify-full' : sslrootcert ? 'require' : 'prefer' } = settings;
  const modes = Object.keys(TLS_MODES) as RemoteTls['mode'][];
  const mode = modes.find((each) => TLS_MODES[each].test(sslmode));
  if (!mode) throw badAddress(type, 'unknown sslmode', `The modes are ${modes.join(', ')}.`);
  // As in libpq, to name an authority is to ask that it be checked.
  const checked = mode === 'require' && sslrootcert ? 'verify-ca' : mode;
  const needsBinding = !/^(prefer|disable)$/i.test(settings.channel_binding ?? 'prefer');
  if (needsBinding && type === 'mysql') throw badAddress(type, 'MySQL has no channel binding');
  const caFile = isSystem ? undefined : sslrootcert;
  return { mode: checked, caFile, certFile, keyFile, needsBinding };
}

function choicesOf(type: RemoteType, settings: Settings): TypeChoices {
  const { tinyint1_as_boolean = 'true' } = settings;
  const isTinyint1Boolean = readBoolean(tinyint1_as_boolean);
  if (isTinyint1Boolean === undefined) {
    throw badAddress(type, 'tinyint1_as_boolean must be true or false');
  }
  const word = settings.numeric?.toLowerCase();
  const numeric =
    word === 'double' || word === 'text'
      ? word
      : wholeNumber(type, settings, 'numeric', MAX_DECIMAL_PRECISION);
  return { numeric, isTinyint1Boolean };
}
