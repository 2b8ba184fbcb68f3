import { randomUUID } from 'node:crypto';
import type { Secret } from '../../shared/storage/secret.ts';

/** Each says that this process has been given a role. */
const ROLE_VARIABLES = [
  'AWS_WEB_IDENTITY_TOKEN_FILE',
  'AWS_CONTAINER_CREDENTIALS_RELATIVE_URI',
  'AWS_CONTAINER_CREDENTIALS_FULL_URI',
];

/** Never the whole chain unasked: off AWS, its last link is a wait for instance metadata. */
function keysIn(variable: (name: string) => string | undefined): Secret['keys'] {
  const accessKeyId = variable('AWS_ACCESS_KEY_ID');
  const secretAccessKey = variable('AWS_SECRET_ACCESS_KEY');
  if (accessKeyId && secretAccessKey) {
    return { accessKeyId, secretAccessKey, sessionToken: variable('AWS_SESSION_TOKEN') };
  }
  const profile = variable('AWS_PROFILE');
  if (profile) return { from: 'profile', profile, id: randomUUID() };
  return ROLE_VARIABLES.some(variable) ? { from: 'chain', id: randomUUID() } : undefined;
}

export function secretIn(environment: NodeJS.ProcessEnv): Secret {
  const variable = (name: string) => environment[name]?.trim() || undefined;
  return {
    label: 'the credentials of the AWS_* variables',
    scopes: [''],
    keys: keysIn(variable),
    region: variable('AWS_REGION') ?? variable('AWS_DEFAULT_REGION'),
    endpoint: variable('AWS_ENDPOINT_URL_S3') ?? variable('AWS_ENDPOINT_URL'),
  };
}
