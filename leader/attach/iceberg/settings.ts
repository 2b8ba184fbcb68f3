import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Attachment } from '../attached-catalog.ts';

export type Credentials =
  | { readonly kind: 'none' }
  | { readonly kind: 'token'; readonly token: string }
  | {
      readonly kind: 'client';
      readonly id: string | undefined;
      readonly secret: string;
      readonly scope: string;
      readonly tokenUrl: URL;
    };

/** What ATTACH said of a REST catalog. */
export interface Settings {
  /** The attachment's. */
  readonly name: string;
  /** The URL that `/v1/…` follows. */
  readonly endpoint: string;
  readonly warehouse: string;
  readonly credentials: Credentials;
  readonly takesVendedKeys: boolean;
}

function invalid(message: string, hint?: string): ShoalError {
  return new ShoalError('invalidParameterValue', message, { hint });
}

/** Anything else could not stand in a header. */
export function isToken(text: string): boolean {
  return /^[!-~]+$/.test(text);
}

function parseUrl(text: string, option: string): URL {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const hint = "It looks like 'https://host/path'. Credentials go in a secret.";
  throw invalid(`${option} is not a plain HTTP URL`, hint);
}

function choiceOf({ options }: Attachment, option: string, choices: readonly string[]): string {
  const choice = options[option]?.toLowerCase() ?? choices[0];
  if (choices.includes(choice)) return choice;
  throw invalid(`${option.toUpperCase()} must be '${choices.join("' or '")}'`);
}

function credentialsOf(attachment: Attachment, endpoint: string): Credentials {
  if (choiceOf(attachment, 'authorization_type', ['oauth2', 'none']) === 'none') {
    return { kind: 'none' };
  }
  const options: Partial<Attachment['options']> = attachment.options;
  const { client_id: id, client_secret: secret, oauth2_scope: scope = 'catalog' } = options;
  if (options.token !== undefined) {
    if (secret !== undefined) throw invalid('give a TOKEN or a CLIENT_SECRET, not both');
    const token = options.token.trim().replace(/^bearer +/i, '');
    if (isToken(token)) return { kind: 'token', token };
    throw invalid('TOKEN is empty, or holds a blank or a character that is not ASCII');
  }
  if (secret === undefined) {
    if (id === undefined) return { kind: 'none' };
    throw invalid('CLIENT_ID needs a CLIENT_SECRET');
  }
  const server = options.oauth2_server_uri ?? `${endpoint}/v1/oauth/tokens`;
  return { kind: 'client', id, secret, scope, tokenUrl: parseUrl(server, 'OAUTH2_SERVER_URI') };
}

export function baseOf({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/+$/, '');
}

export function parseSettings(attachment: Attachment): Settings {
  const { name, target, options } = attachment;
  if (!options.endpoint) {
    throw invalid('an Iceberg catalog needs an ENDPOINT', "Add ENDPOINT 'https://host/path'.");
  }
  const endpoint = baseOf(parseUrl(options.endpoint, 'ENDPOINT'));
  const delegation = choiceOf(attachment, 'access_delegation_mode', ['vended_credentials', 'none']);
  return {
    name,
    endpoint,
    warehouse: target,
    credentials: credentialsOf(attachment, endpoint),
    takesVendedKeys: delegation !== 'none',
  };
}
