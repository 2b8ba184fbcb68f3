// No message here quotes a value, or the name of an unknown option: either may be a misplaced key.

import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { parseEndpoint, REGION_NAME, SCHEME } from '../../shared/storage/s3/address.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import type { CreateSecret, SecretOption } from '../sql/ast.ts';
import { placed } from '../sql/errors.ts';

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

type Statement = Pick<CreateSecret, 'name' | 'options'>;

const VISIBLE_ASCII = /^[!-~]*$/;

function invalid(message: string, offset: number, hint?: string): ShoalError {
  return new ShoalError('invalidParameterValue', message, { offset, hint });
}

class Options {
  private readonly given = new Map<Option, SecretOption>();

  constructor(private readonly statement: Statement) {
    for (const option of statement.options) {
      const { text, offset } = option.name;
      const name = OPTIONS.find((known) => known === text.toUpperCase());
      if (!name) {
        const hint = didYouMean(text.toUpperCase(), OPTIONS) ?? `They are ${OPTIONS.join(', ')}.`;
        throw invalid('this is none of the options of a secret', offset, hint);
      }
      if (this.given.has(name)) throw invalid(`${name} is given twice`, offset);
      if (option.values.length > 1 && name !== 'SCOPE')
        throw invalid(`${name} takes one value`, offset);
      this.given.set(name, option);
    }
  }

  offsetOf(name: Option): number {
    return (this.given.get(name) ?? this.statement).name.offset;
  }

  /** A bare word would have lost its capitals. */
  texts(name: Option): readonly string[] | undefined {
    const option = this.given.get(name);
    if (option?.quoted === false) throw this.fault(name, 'must be in single quotes');
    return option?.values;
  }

  /** Blanks around it come from pasting. */
  text(name: Option): string | undefined {
    return this.texts(name)?.[0].trim();
  }

  choice<Word extends string>(name: Option, ...words: Word[]): Word | undefined {
    const given = this.given.get(name)?.values[0].toLowerCase();
    const word = words.find((each) => each === given);
    if (given === undefined || word) return word;
    throw this.fault(name, `must be ${words.join(' or ')}`);
  }

  fault(name: Option, complaint: string): ShoalError {
    return invalid(`${name} ${complaint}`, this.offsetOf(name));
  }
}

function keysOf(options: Options, fallback: Secret['keys']): Secret['keys'] {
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
export function defineSecret(statement: Statement, defaults: Secret): Secret {
  const options = new Options(statement);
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
  const ssl = options.choice('USE_SSL', 'true', 'false', '1', '0');
  const useSsl = ssl === undefined ? undefined : ssl === 'true' || ssl === '1';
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
