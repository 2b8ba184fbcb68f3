// What CREATE SECRET and ATTACH say of where an attachment is, and of how to log in there.

import { ATTACHMENT_TYPES, type AttachmentType } from '../catalog/objects.ts';
import { type NamedOptions, SecretOptions, typeOption } from '../secrets/secret-options.ts';
import type { Attach } from '../sql/ast-attach.ts';
import type { Attachment } from './attached-catalog.ts';

const OF_DATABASES = [
  'HOST',
  'PORT',
  'DATABASE',
  'USER',
  'PASSWORD',
  'SSLMODE',
  'SSLROOTCERT',
  'SSLCERT',
  'SSLKEY',
  'CONNECT_TIMEOUT',
  'NUMERIC',
];

const OPTIONS: Record<AttachmentType, readonly string[]> = {
  iceberg: [
    'ENDPOINT',
    'AUTHORIZATION_TYPE',
    'TOKEN',
    'CLIENT_ID',
    'CLIENT_SECRET',
    'OAUTH2_SERVER_URI',
    'OAUTH2_SCOPE',
    'ACCESS_DELEGATION_MODE',
  ],
  postgres: OF_DATABASES,
  mysql: [...OF_DATABASES, 'TINYINT1_AS_BOOLEAN'],
};

/** Their values need no quotes. */
const WORDS = [
  'PORT',
  'DATABASE',
  'USER',
  'SSLMODE',
  'CONNECT_TIMEOUT',
  'NUMERIC',
  'TINYINT1_AS_BOOLEAN',
  'AUTHORIZATION_TYPE',
];

/** As DuckDB and libpq spell some. */
const OTHER_NAMES = new Map([
  ['DBNAME', 'DATABASE'],
  ['SSL_MODE', 'SSLMODE'],
  ['SSL_CA', 'SSLROOTCERT'],
  ['SSL_CERT', 'SSLCERT'],
  ['SSL_KEY', 'SSLKEY'],
]);

/** A URL's, or DuckDB's prefix to `key=value` pairs. */
const SCHEME = /^\s*(postgres|mysql)(?:ql)?:/i;

export type Login = Pick<Attachment, 'type' | 'options'>;

/** Undefined if the secret is one for S3. */
export function defineLogin(statement: NamedOptions): Login | undefined {
  const type = typeOption(statement).choice('TYPE', 's3', ...ATTACHMENT_TYPES);
  if (!type || type === 's3') return undefined;
  const given = optionsOf(statement, ['TYPE', ...OPTIONS[type]], `a secret for ${type}`);
  return { type, options: valuesOf(given, type) };
}

/** With the statement's own options alone, and the name of the secret that has the others. */
export function defineAttachment(statement: Attach): Attachment & { readonly secret?: string } {
  const { name, target } = statement;
  const typed = typeOption(statement);
  const scheme = SCHEME.exec(target.text)?.[1].toLowerCase();
  const type =
    typed.choice('TYPE', ...ATTACHMENT_TYPES) ?? ATTACHMENT_TYPES.find((each) => each === scheme);
  if (!type) throw typed.fault('TYPE', `is missing: write TYPE ${ATTACHMENT_TYPES.join(' or ')}`);
  const known = ['TYPE', 'SECRET', 'READ_ONLY', ...OPTIONS[type]];
  const given = optionsOf(statement, known, `an attachment of ${type}`);
  return {
    name: name.text,
    type,
    target: target.text,
    options: valuesOf(given, type),
    readOnly: given.flag('READ_ONLY') ?? false,
    secret: given.word('SECRET'),
  };
}

function optionsOf(
  statement: NamedOptions,
  known: readonly string[],
  owner: string,
): SecretOptions<string> {
  const options = statement.options.map(({ name, ...option }) => {
    const text = OTHER_NAMES.get(name.text.toUpperCase()) ?? name.text;
    return { ...option, name: { ...name, text } };
  });
  return new SecretOptions({ ...statement, options }, known, owner);
}

function valuesOf(given: SecretOptions<string>, type: AttachmentType): Login['options'] {
  const read = (name: string) => {
    // A blank may be part of a password.
    if (name === 'PASSWORD') return given.texts(name)?.[0];
    return WORDS.includes(name) ? given.word(name) : given.text(name);
  };
  const entries = OPTIONS[type].map((name) => [name.toLowerCase(), read(name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
