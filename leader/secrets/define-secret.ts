import { randomUUID } from 'node:crypto';
import { parseEndpoint, REGION_NAME, SCHEME } from '../../shared/storage/s3/address.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import { placed } from '../sql/errors.ts';
import { type NamedOptions, SecretOptions } from './secret-options.ts';

const OPTIONS = [
  'TYPE',
  'PROVIDER',
  'KEY_ID',
  'SECRET',
  'SESSION_TOKEN',
  'PROFILE',
  'REGION',
  'ENDPOINT',
  'URL_STYLE',
  'USE_SSL',
  'SCOPE',
] as const;
type Option = (typeof OPTIONS)[number];

const VISIBLE_ASCII = /^[!-~]*$/;

function keysOf(options: SecretOptions<Option>, fallback: Secret['keys']): Secret['keys'] {
  const names = ['KEY_ID', 'SECRET', 'SESSION_TOKEN'] as const;
  const given = names.find((name) => options.text(name) !== undefined);
  const profile = options.text('PROFILE');
  if (options.choice('PROVIDER', 'config', 'credential_chain') === 'credential_chain') {
    if (given) throw options.fault(given, 'does not go with PROVIDER credential_chain');
    return { from: profile ? 'profile' : 'chain', profile, id: randomUUID() };
  }
  if (profile) throw options.fault('PROFILE', 'needs PROVIDER credential_chain');
  if (!given) return fallback;
  const odd = names.find((name) => !VISIBLE_ASCII.test(options.text(name) ?? ''));
  if (odd && odd !== 'SECRET')
    throw options.fault(odd, 'holds a blank or a character that is not ASCII');
  const [accessKeyId, secretAccessKey, sessionToken] = names.map((name) => options.text(name));
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  if (!accessKeyId && !secretAccessKey && !sessionToken) return undefined;
  throw options.fault(accessKeyId ? 'SECRET' : 'KEY_ID', 'is missing');
}

/** What the statement leaves out is as in `defaults`. */
export function defineSecret(statement: NamedOptions, defaults: Secret): Secret {
  const options = new SecretOptions(statement, OPTIONS, 'a secret');
  if (!options.choice('TYPE', 's3')) throw options.fault('TYPE', 'is missing: write TYPE s3');
  const scopes = options.texts('SCOPE') ?? [SCHEME];
  if (!scopes.every((scope) => scope.startsWith(SCHEME))) {
    throw options.fault('SCOPE', `must begin with ${SCHEME}`);
  }
  const region = options.text('REGION');
  if (region && !REGION_NAME.test(region)) throw options.fault('REGION', 'is not the name of one');
  const endpoint = options.text('ENDPOINT');
  try {
    if (endpoint) parseEndpoint(endpoint);
  } catch (error) {
    throw placed(error, options.offsetOf('ENDPOINT'));
  }
  const useSsl = options.flag('USE_SSL');
  if (useSsl && /^http:\/\//i.test(endpoint ?? '')) {
    throw options.fault('USE_SSL', 'is true, but the ENDPOINT begins with http://');
  }
  return {
    label: `secret "${statement.name.text}"`,
    scopes,
    keys: keysOf(options, defaults.keys),
    region: region || defaults.region,
    endpoint: endpoint || defaults.endpoint,
    urlStyle: options.choice('URL_STYLE', 'path', 'vhost'),
    useSsl,
  };
}
