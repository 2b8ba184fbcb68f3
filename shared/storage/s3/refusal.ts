import { ShoalError } from '../../errors/shoal-error.ts';
import { isPassing, type Reply } from '../remote/origin.ts';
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

/** What a reply that is no success means to the user. */
export function refusal(
  reply: Reply,
  code: string | undefined,
  path: string,
  secret: Secret,
): Error {
  const reason = code ? `${code} (HTTP ${reply.status})` : statusOf(reply);
  if (isPassing(reply) || code === 'RequestTimeout') return tryLater(reply, reason);
  if (reply.status === 404) {
    const missing = code === 'NoSuchBucket' ? 'the bucket of' : 'file';
    return new ShoalError('undefinedFile', `${missing} "${path}" does not exist`);
  }
  const hint = KEY_FAULTS.get(code) ?? OTHER_HINTS.get(code);
  if (reply.status !== 401 && reply.status !== 403 && !KEY_FAULTS.has(code)) {
    return new ShoalError('ioError', `could not read "${path}": ${reason}`, { hint });
  }
  const [who, usualHint] = secret.keys
    ? [`with ${secret.label}`, 'Reading needs s3:GetObject, and a glob s3:ListBucket.']
    : ['without credentials', 'Give some by CREATE SECRET, or in the AWS_* variables.'];
  const message = `access to "${path}" was denied ${who}: ${reason}`;
  return new ShoalError('insufficientPrivilege', message, { hint: hint ?? usualHint });
}
