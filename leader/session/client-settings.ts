// The settings of PostgreSQL and Redshift that drivers set or ask for.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { POSTGRES_VERSION, POSTGRES_VERSION_NUMBER } from '../postgres/version.ts';
import type { Name } from '../sql/ast.ts';
import { ISOLATION_LEVELS } from '../sql/ast-transaction.ts';
import { unsupported } from '../sql/errors.ts';
import { count, invalidSetting, type Setting, toggle } from './setting.ts';

/** From the most talkative. */
export const MESSAGE_LEVELS = [
  ...['debug5', 'debug4', 'debug3', 'debug2', 'debug1', 'debug'],
  ...['log', 'info', 'notice', 'warning', 'error'],
];

export function label(name: string, description: string, initial = ''): Setting<string> {
  return { name, description, initial, parse: ({ text }) => text, format: String };
}

function onOff(name: string, description: string, initial: boolean): Setting<boolean> {
  return { ...toggle(name, description), initial, format: (isOn) => (isOn ? 'on' : 'off') };
}

function choice(name: string, description: string, initial: string, words: readonly string[]) {
  const parse = (value: Name) => {
    if (words.includes(value.text.toLowerCase())) return value.text.toLowerCase();
    throw invalidSetting(name, `one of ${words.join(', ')}`, value);
  };
  return { ...label(name, description, initial), parse };
}

/** Shoal has only one way of doing this, which `spelling` may ask for again. */
function settled(name: string, description: string, initial: string, spelling: RegExp) {
  const parse = ({ text, offset }: Name) => {
    if (spelling.test(text)) return initial;
    throw unsupported(`${name} "${text}"`, offset, `It is always "${initial}".`);
  };
  return { ...label(name, description, initial), parse };
}

function fact(name: string, description: string, initial: string): Setting<string> {
  const parse = ({ offset }: Name) => {
    throw new ShoalError('cantChangeRuntimeParam', `${name} cannot be changed`, { offset });
  };
  return { ...label(name, description, initial), parse };
}

const utf8 = settled('client_encoding', "The client's encoding", 'UTF8', /^(utf-?8|unicode)$/i);

/** SQL_ASCII asks for the server's bytes as they are. psql does so in the C locale. */
const clientEncoding: Setting<string> = {
  ...utf8,
  parse: (value) => (/^sql_?ascii$/i.test(value.text) ? 'SQL_ASCII' : utf8.parse(value)),
};

const defaultIsolation = choice(
  'default_transaction_isolation',
  'The level that transactions name. All have snapshot isolation',
  'repeatable read',
  ISOLATION_LEVELS,
);
const defaultReadOnly = onOff(
  'default_transaction_read_only',
  'Whether transactions start read-only',
  false,
);

function ofTransaction<Value>(follows: Setting<Value>, description: string): Setting<Value> {
  return { ...follows, name: follows.name.replace('default_', ''), description, follows };
}

export const CLIENT_SETTINGS = {
  applicationName: label('application_name', "The client's name for itself"),
  queryGroup: label('query_group', "A label for the session's queries", 'default'),
  messageLevel: choice('client_min_messages', 'The least notice to send', 'notice', MESSAGE_LEVELS),
  defaultIsolation,
  defaultReadOnly,
  isolation: ofTransaction(defaultIsolation, 'The level that this transaction names'),
  readOnly: ofTransaction(defaultReadOnly, 'Whether this transaction is read-only'),
  clientEncoding,
  dateStyle: settled(
    'datestyle',
    'How dates are written',
    'ISO, MDY',
    /^(?:(?:iso|mdy|us)\b[ ,]*)+$/i,
  ),
  intervalStyle: settled('intervalstyle', 'How intervals are written', 'postgres', /^postgres$/i),
  byteaOutput: settled('bytea_output', 'How PostgreSQL clients get a BLOB', 'hex', /^hex$/i),
  standardStrings: settled(
    'standard_conforming_strings',
    'A backslash in a plain string stands for itself',
    'on',
    /^(on|true|yes|1)$/i,
  ),
  lockTimeout: settled('lock_timeout', 'A lock is waited for without limit', '0', /^0(m?s)?$/),
  idleTimeout: settled(
    'idle_in_transaction_session_timeout',
    'A transaction may idle without limit',
    '0',
    /^0(m?s)?$/,
  ),
  floatDigits: count('extra_float_digits', 'No effect: floats are written exactly', 1, -15),
  resultCache: onOff('enable_result_cache_for_session', 'No effect: no result is cached', false),
  serverVersion: fact(
    'server_version',
    'The PostgreSQL that clients are to expect',
    POSTGRES_VERSION,
  ),
  serverVersionNumber: fact('server_version_num', 'The same, as a number', POSTGRES_VERSION_NUMBER),
  serverEncoding: fact('server_encoding', 'The encoding of stored text', 'UTF8'),
  integerDatetimes: fact('integer_datetimes', 'Times are whole microseconds', 'on'),
  nameLength: fact('max_identifier_length', 'The length of name that tools are to keep to', '63'),
  indexKeys: fact('max_index_keys', 'The columns of a key that tools are to expect', '32'),
  tableMethod: fact('default_table_access_method', 'How tables are stored', 'iceberg'),
};
