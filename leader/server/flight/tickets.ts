import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { StatementResult } from '../../session/session.ts';

const MAX_TICKETS = 1000;
const LIFETIME_MS = 10 * 60 * 1000;

/** A statement that GetFlightInfo has bound. A query holds nothing on the nodes until it is read. */
export interface BoundStatement {
  /** The role that logged in. Nobody else can redeem its ticket. */
  readonly user: string;
  readonly result: StatementResult;
  readonly controller: AbortController;
}

/** Statements on their way from GetFlightInfo to DoGet, so that both see one plan and one schema. */
export class Tickets {
  readonly #byHandle = new LRUCache<string, BoundStatement>({
    max: MAX_TICKETS,
    ttl: LIFETIME_MS,
    ttlAutopurge: true,
    // A result that will never be read lets go of its snapshot.
    dispose: ({ controller }, _, reason) => reason !== 'delete' && controller.abort(),
  });

  issue(statement: BoundStatement): string {
    const handle = randomUUID();
    this.#byHandle.set(handle, statement);
    return handle;
  }

  redeem(handle: string, user: string): BoundStatement {
    const statement = this.#byHandle.get(handle);
    if (statement?.user !== user) {
      throw new ShoalError('invalidCursorName', 'the ticket is unknown, used or expired', {
        hint: 'Run the statement again.',
      });
    }
    this.#byHandle.delete(handle);
    return statement;
  }
}
