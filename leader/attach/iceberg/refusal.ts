import { type Condition, ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Reply } from './exchange.ts';

const MAX_REASON_LENGTH = 400;

const CONDITIONS = new Map<number, Condition>([
  [0, 'connectionFailure'],
  [400, 'invalidParameterValue'],
  [401, 'invalidAuthorization'],
  [403, 'insufficientPrivilege'],
  [404, 'undefinedObject'],
  [406, 'featureNotSupported'],
  [409, 'objectNotInPrerequisiteState'],
  [419, 'invalidAuthorization'],
]);

/** Of one call. */
export interface Purpose {
  /** Follows "could not". */
  readonly doing: string;
  /** What some statuses mean here. */
  readonly conditions?: Readonly<Record<number, Condition>>;
}

/** A call to a catalog that came to nothing, or to no answer. */
export class Refusal extends ShoalError {
  readonly status: number;

  /** `hidden` are the credentials, which a server may quote back. */
  constructor(catalog: string, purpose: Purpose, reply: Reply, hidden: readonly string[]) {
    const { status } = reply;
    const reason = hidden
      .filter(Boolean)
      .flatMap(spellings)
      .reduce((text, secret) => text.replaceAll(secret, '***'), reasonOf(reply))
      .slice(0, MAX_REASON_LENGTH);
    const condition = purpose.conditions?.[status] ?? CONDITIONS.get(status) ?? 'ioError';
    super(condition, `Iceberg catalog "${catalog}": could not ${purpose.doing}: ${reason}`);
    this.status = status;
  }

  /** Whether the catalog may have done what was asked all the same. */
  get isInDoubt(): boolean {
    return this.status < 300 || this.status === 408 || this.status >= 500;
  }
}

export function isRefusal(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Refusal && statuses.includes(error.status);
}

function spellings(secret: string): string[] {
  return [secret, new URLSearchParams({ '': secret }).toString().slice(1)];
}

/** The catalog's errors are objects, and OAuth2's are a code with a description. */
function reasonOf({ status, json, fault }: Reply): string {
  if (status === 0) return String(fault);
  const error = json?.find('error')?.value;
  const said = [Object(error).message, json?.find('error_description')?.value, error, fault];
  const words = said.find((each) => typeof each === 'string');
  return words ? `${words} (HTTP ${status})` : `HTTP ${status}`;
}
