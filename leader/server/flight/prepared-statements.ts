import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { decode, idOf } from '../../flight/envelope.ts';
import type { Parameter, Session } from '../../session/session.ts';

const MAX_STATEMENTS = 50_000;
const MAX_BYTES = 256 << 20;
const IDLE_MS = 24 * 60 * 60 * 1000;
const PARAMETER_BYTES = 64;

/** Only text: a statement is planned on every run, and it is the code cache that saves time. */
export interface PreparedStatement {
  readonly session: Session;
  readonly sql: string;
  /** The id of the transaction that it runs in, or empty. */
  readonly transaction: string;
  readonly parameters: readonly Parameter[];
}

/** The prepared statements of all sessions. Each is known only to the session that made it. */
export class PreparedStatements {
  readonly #byHandle = new LRUCache<string, PreparedStatement>({
    max: MAX_STATEMENTS,
    maxSize: MAX_BYTES,
    sizeCalculation: sizeOf,
    ttl: IDLE_MS,
    updateAgeOnGet: true,
  });

  create(session: Session, sql: string, transaction: string): string {
    const handle = randomUUID();
    this.#byHandle.set(handle, { session, sql, transaction, parameters: [] });
    return handle;
  }

  get(session: Session, handle: string): PreparedStatement {
    const statement = this.#byHandle.get(handle);
    if (statement?.session === session) return statement;
    const message = 'the prepared statement is unknown, closed or expired';
    throw new ShoalError('invalidStatementName', message, { hint: 'Prepare it again.' });
  }

  bind(session: Session, handle: string, parameters: readonly Parameter[]): void {
    this.#byHandle.set(handle, { ...this.get(session, handle), parameters });
  }

  close(session: Session, handle: string): void {
    if (this.#byHandle.peek(handle)?.session === session) this.#byHandle.delete(handle);
  }
}

export function handleIn(command: Uint8Array): string {
  return idOf(decode(flight.CommandPreparedStatementQuery, command).preparedStatementHandle);
}

function sizeOf({ sql, parameters }: PreparedStatement): number {
  return parameters.reduce(
    (sum, { value }) =>
      sum +
      PARAMETER_BYTES +
      (typeof value === 'string' || value instanceof Uint8Array ? value.length : 0),
    1 + sql.length,
  );
}
