import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { decode, idOf, wrap } from '../../flight/envelope.ts';
import type { StatementResult } from '../../session/session.ts';

const MAX_TICKETS = 1000;
const LIFETIME_MS = 10 * 60 * 1000;

/** A statement that GetFlightInfo has bound. A query holds nothing on the nodes until it is read. */
export interface BoundStatement {
  /** The role that logged in. Nobody else can redeem or cancel its ticket. */
  readonly user: string;
  readonly result: StatementResult;
  readonly controller: AbortController;
}

/** Statements on their way from GetFlightInfo to DoGet, so that both see one plan and one schema. */
export class Tickets {
  readonly #waiting = new LRUCache<string, BoundStatement>({
    max: MAX_TICKETS,
    ttl: LIFETIME_MS,
    ttlAutopurge: true,
    // A result that will never be read lets go of its snapshot.
    dispose: ({ controller }, _, reason) => reason !== 'delete' && controller.abort(),
  });
  readonly #beingRead = new Map<string, BoundStatement>();

  issue(statement: BoundStatement): Uint8Array {
    const handle = randomUUID();
    this.#waiting.set(handle, statement);
    const statementHandle = Buffer.from(handle);
    return wrap('TicketStatementQuery', flight.TicketStatementQuery.encode({ statementHandle }));
  }

  /** The statement lasts as long as the call that `signal` stands for. */
  redeem(ticket: Uint8Array, user: string, signal: AbortSignal): BoundStatement {
    const handle = handleOf(ticket);
    const statement = owned(this.#waiting.get(handle), user);
    this.#waiting.delete(handle);
    this.#beingRead.set(handle, statement);
    signal.addEventListener('abort', () => {
      this.#beingRead.delete(handle);
      statement.controller.abort(signal.reason);
    });
    return statement;
  }

  /** False for a statement without rows, which has already run. */
  cancel(ticket: Uint8Array, user: string): boolean {
    const handle = handleOf(ticket);
    const found = this.#waiting.get(handle) ?? this.#beingRead.get(handle);
    const { result, controller } = owned(found, user);
    if (result.columns.length === 0) return false;
    controller.abort(new ShoalError('queryCanceled', 'the query was canceled'));
    return true;
  }
}

function handleOf(ticket: Uint8Array): string {
  return idOf(decode(flight.TicketStatementQuery, ticket).statementHandle);
}

function owned(statement: BoundStatement | undefined, user: string): BoundStatement {
  if (statement?.user === user) return statement;
  throw new ShoalError('invalidCursorName', 'the ticket is unknown, used or expired', {
    hint: 'Run the statement again.',
  });
}
