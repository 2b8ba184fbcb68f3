// Flight SQL names its transactions, and a statement that names none commits by itself. So each
// runs in a branch of its session.

import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Session } from '../../session/session.ts';

const MAX_PER_SESSION = 100;
const SAVEPOINT_ID = /^(.+)\/([\da-f-]+)$/;

/** The open transactions of all sessions. Each is known only to the session that began it. */
export class Transactions {
  readonly #bySession = new WeakMap<Session, Map<string, Session>>();

  async begin(session: Session, signal: AbortSignal): Promise<string> {
    const open = this.#bySession.get(session) ?? new Map<string, Session>();
    this.#bySession.set(session, open);
    if (open.size >= MAX_PER_SESSION) {
      const message = `a session may have ${MAX_PER_SESSION} transactions open`;
      throw new ShoalError('programLimitExceeded', message);
    }
    const id = randomUUID();
    const branch = session.branch();
    open.set(id, branch);
    try {
      await branch.execute('BEGIN', [], signal);
      return id;
    } catch (error) {
      await this.#forget(session, id);
      throw error;
    }
  }

  /** Where a statement runs: in the session itself if the id is empty. */
  within(session: Session, id: string): Session {
    return id === '' ? session : this.#branch(session, id);
  }

  async end(session: Session, id: string, commits: boolean, signal: AbortSignal): Promise<void> {
    const { command } = await this.#branch(session, id)
      .execute(commits ? 'COMMIT' : 'ROLLBACK', [], signal)
      .finally(() => this.#forget(session, id));
    // SQL's COMMIT tells this by its tag, which Flight has no place for.
    if (commits && command === 'ROLLBACK') {
      const message = 'the transaction was rolled back, since one of its statements had failed';
      throw new ShoalError('inFailedSqlTransaction', message);
    }
  }

  /** Clients may repeat a name, so each savepoint gets one of its own. */
  async beginSavepoint(session: Session, id: string, signal: AbortSignal): Promise<string> {
    const name = randomUUID();
    await this.#branch(session, id).execute(`SAVEPOINT "${name}"`, [], signal);
    return `${id}/${name}`;
  }

  async endSavepoint(session: Session, savepoint: string, releases: boolean, signal: AbortSignal) {
    const [, id, name] = SAVEPOINT_ID.exec(savepoint) ?? [];
    if (!id) throw new ShoalError('invalidSavepoint', 'the savepoint is unknown');
    const sql = `${releases ? 'RELEASE' : 'ROLLBACK TO'} SAVEPOINT "${name}"`;
    await this.#branch(session, id).execute(sql, [], signal);
  }

  #branch(session: Session, id: string): Session {
    const branch = this.#bySession.get(session)?.get(id);
    if (branch && branch.transactionStatus !== 'idle') return branch;
    // SQL's own COMMIT or ROLLBACK may have ended it.
    if (branch) void this.#forget(session, id);
    throw new ShoalError('noActiveSqlTransaction', 'the transaction is unknown or has ended');
  }

  async #forget(session: Session, id: string): Promise<void> {
    const open = this.#bySession.get(session);
    const branch = open?.get(id);
    open?.delete(id);
    await branch?.close();
  }
}

/** The statements of `work` take effect together or not at all. */
export async function atomically<T>(
  session: Session,
  signal: AbortSignal,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  if (session.transactionStatus !== 'idle') {
    return work(session).catch(async (error) => {
      await session.fail();
      throw error;
    });
  }
  // The session's other calls must not fall into this transaction.
  const branch = session.branch();
  try {
    branch.beginImplicit();
    const result = await work(branch);
    await branch.endImplicit(signal);
    return result;
  } finally {
    await branch.close();
  }
}
