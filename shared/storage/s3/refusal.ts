import { ShoalError } from '../../errors/shoal-error.ts';
import { isPassing, type Reply } from '../remote/origin.ts';
import type { Attempt } from '../remote/retries.ts';
import { statusOf, tryLater } from '../remote/send.ts';
import type { Secret } from '../secret.ts';

const EXPIRED =
  'The session token is wrong or has expired. PROVIDER credential_chain renews its own.';

/** The codes that blame the keys, and what to do about each. */
export const KEY_FAULTS: ReadonlyMap<string | undefined, string> = new Map([
  ['InvalidAccessKeyId', 'The store does not know the key ID. Check it, and the endpoint.'],
  ['SignatureDoesNotMatch', 'The secret key does not belong to the key ID.'],
  ['ExpiredToken', EXPIRED],
  ['InvalidToken', EXPIRED],
  ['InvalidTokenId', EXPIRED],
  ['TokenRefreshRequired', EXPIRED],
]);

const OTHER_HINTS: ReadonlyMap<string | undefined, string> = new Map([
  ['RequestTimeTooSkewed', "This machine's clock is wrong."],
  ['AuthorizationHeaderMalformed', 'Check the REGION.'],
  ['PermanentRedirect', 'The bucket is elsewhere: check the REGION and the ENDPOINT.'],
  ['InvalidObjectState', 'The object is archived, and must be restored first.'],
]);

const PASSING_CODES: ReadonlySet<string | undefined> = new Set([
  'RequestTimeout',
  'ConditionalRequestConflict',
  'OperationAborted',
]);

const NEEDS = {
  read: 'Reading needs s3:GetObject, and a glob s3:ListBucket.',
  write: 'Writing needs s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload.',
};

const INSUFFICIENT_STORAGE = 507;

export function unreadable({ label }: Secret): ShoalError {
  const message = `${label} cannot be decrypted: it was made under another cluster secret`;
  return new ShoalError('invalidAuthorization', message, {
    hint: 'Start Shoal with that SHOAL_CLUSTER_SECRET or cluster-secret file, or replace the secret.',
  });
}

/** What a reply that is no success means to the user. */
export function refusal(
  reply: Reply,
  code: string | undefined,
  { path, verb }: Attempt,
  secret: Secret,
): Error {
  const reason = code ? `${code} (HTTP ${reply.status})` : statusOf(reply);
  if (isPassing(reply) || PASSING_CODES.has(code)) return tryLater(reply, reason);
  if (reply.status === 404) {
    const missing = code === 'NoSuchBucket' ? 'the bucket of' : 'file';
    return new ShoalError('undefinedFile', `${missing} "${path}" does not exist`);
  }
  const hint = KEY_FAULTS.get(code) ?? OTHER_HINTS.get(code);
  if (reply.status !== 401 && reply.status !== 403 && !KEY_FAULTS.has(code)) {
    const condition = reply.status === INSUFFICIENT_STORAGE ? 'diskFull' : 'ioError';
    return new ShoalError(condition, `could not ${verb} "${path}": ${reason}`, { hint });
  }
  const [who, usualHint] = secret.keys
    ? [`with ${secret.label}`, NEEDS[verb]]
    : ['without credentials', 'Give some by CREATE SECRET, or in the AWS_* variables.'];
  const message = `access to "${path}" was denied ${who}: ${reason}`;
  return new ShoalError('insufficientPrivilege', message, { hint: hint ?? usualHint });
}
