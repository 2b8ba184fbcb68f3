import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import type { CreateSecret, Name } from '../sql/ast.ts';
import { defineSecret } from './define-secret.ts';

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

function secretIn(environment: NodeJS.ProcessEnv): Secret {
  const variable = (name: string) => environment[name]?.trim() || undefined;
  return {
    label: 'the credentials of the AWS_* variables',
    scopes: [''],
    keys: keysIn(variable),
    region: variable('AWS_REGION') ?? variable('AWS_DEFAULT_REGION'),
    endpoint: variable('AWS_ENDPOINT_URL_S3') ?? variable('AWS_ENDPOINT_URL'),
  };
}

/** The warehouse's secrets. They last as long as the leader. */
export class Secrets {
  private readonly ambient: Secret;
  private readonly named = new Map<string, Secret>();

  constructor(environment: NodeJS.ProcessEnv) {
    this.ambient = secretIn(environment);
  }

  /** From the oldest to the newest. The first is the environment's, for any path. */
  all(): readonly Secret[] {
    return [this.ambient, ...this.named.values()];
  }

  create(statement: CreateSecret): void {
    const secret = defineSecret(statement, this.ambient);
    const { text, offset } = statement.name;
    if (this.named.has(text) && statement.ifExists !== 'replace') {
      if (statement.ifExists === 'keep') return;
      const hint = 'Use CREATE OR REPLACE SECRET.';
      throw new ShoalError('duplicateObject', `secret "${text}" already exists`, { offset, hint });
    }
    this.named.delete(text);
    this.named.set(text, secret);
  }

  drop({ text, offset }: Name, ifExists: boolean): void {
    if (this.named.delete(text) || ifExists) return;
    const hint = didYouMean(text, this.named.keys());
    throw new ShoalError('undefinedObject', `secret "${text}" does not exist`, { offset, hint });
  }
}
