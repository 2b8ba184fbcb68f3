import { literalPrefix } from '../../../shared/storage/glob.ts';
import { REGION_NAME, SCHEME } from '../../../shared/storage/s3/address.ts';
import { type AccessKeys, type Secret, secretFor } from '../../../shared/storage/secret.ts';
import type { StatementContext } from '../context.ts';
import type { CopyOptions } from './options.ts';

/** What a statement itself says of how to reach S3. It never names an endpoint. */
export interface Credentials {
  readonly keys: AccessKeys | undefined;
  readonly region: string | undefined;
}

const PARTS = ['aws_access_key_id', 'aws_secret_access_key', 'token', 'aws_iam_role'];

/** `'aws_access_key_id=...;aws_secret_access_key=...'` */
function keysInString(options: CopyOptions, text: string): (string | undefined)[] {
  const parts = new Map<string, string>();
  for (const part of text.split(';').filter((each) => each.trim() !== '')) {
    const [name, ...value] = part.split('=');
    parts.set(name.trim().toLowerCase(), value.join('='));
  }
  if ([...parts.keys()].every((name) => PARTS.includes(name))) {
    return PARTS.map((name) => parts.get(name));
  }
  throw options.fault('credentials', `may hold only ${PARTS.join(', ')}, each as name=value;`);
}

/** A role is not assumed: the secrets and the environment that Shoal has stand for it. */
export function credentialsOf(options: CopyOptions): Credentials {
  const region = options.text('region');
  if (region !== undefined && !REGION_NAME.test(region)) {
    throw options.fault('region', 'is not the name of one');
  }
  options.text('iam_role');
  const way = options.oneOf('iam_role', 'credentials', 'access_key_id');
  const text = options.text('credentials');
  const given =
    text === undefined
      ? ['access_key_id', 'secret_access_key', 'session_token'].map((name) => options.text(name))
      : keysInString(options, text);
  const [accessKeyId, secretAccessKey, sessionToken] = given.map((part) => part?.trim());
  if (!accessKeyId && !secretAccessKey) return { keys: undefined, region };
  const culprit = way ?? 'secret_access_key';
  if (!accessKeyId || !secretAccessKey) {
    throw options.fault(culprit, 'needs both the id of a key and its secret');
  }
  if (/[^!-~]/.test(accessKeyId + (sessionToken ?? ''))) {
    throw options.fault(culprit, 'holds a blank or a character that is not ASCII');
  }
  return { keys: { accessKeyId, secretAccessKey, sessionToken }, region };
}

/** The same context, but that these paths, prefixes or globs are reached with the credentials. */
export function withCredentials(
  context: StatementContext,
  { keys, region }: Credentials,
  paths: readonly string[],
): StatementContext {
  const scopes = paths.filter((path) => path.startsWith(SCHEME)).map(literalPrefix);
  if ((!keys && !region) || scopes.length === 0) return context;
  const known = context.access.secrets;
  const byBase = new Map<Secret | undefined, string[]>();
  for (const scope of scopes) {
    const base = secretFor(scope, known);
    const group = byBase.get(base) ?? [];
    byBase.set(base, group);
    group.push(scope);
  }
  const own = [...byBase].map(
    ([base, scopes]): Secret => ({
      ...base,
      label: keys || !base ? "the statement's credentials" : base.label,
      scopes,
      keys: keys ?? base?.keys,
      region: region ?? base?.region,
    }),
  );
  // A prefix may take in the warehouse, which keeps its own secret.
  const home = `${context.transaction.home.root}/`;
  const homeSecret = secretFor(home, known);
  const secrets = [...known, ...(homeSecret ? [{ ...homeSecret, scopes: [home] }] : []), ...own];
  return {
    ...context,
    access: { ...context.access, secrets },
    execution: { ...context.execution, secrets },
  };
}
