import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { CatalogState } from './catalog-state.ts';
import type { Database, TemporaryCatalog } from './open-transaction.ts';
import { TransactionBlock, type Work } from './transaction-block.ts';
import { Turns } from './turns.ts';

/** One session's transactions and temporary objects. */
export class SessionTransactions {
  private readonly temporary: TemporaryCatalog = {
    state: CatalogState.EMPTY,
    commits: new Turns(),
    identities: new Map(),
  };
  /** Between BEGIN and its end. */
  private block: TransactionBlock | undefined;
  /** A client may send statements side by side. Those of a block run in turn. */
  private readonly turns = new Turns();
  private readonly running = new Map<Promise<unknown>, AbortController>();
  private isClosed = false;

  constructor(private readonly database: Database) {}

  /** Whether there is anything for `close` to undo. */
  get holdsState(): boolean {
    return this.block !== undefined || this.temporary.state.live().length > 0;
  }

  /** In the open transaction, or else in one that commits after `work`. It may be called again. */
  run<T>(work: Work<T>, signal: AbortSignal, { readsOnlyFiles = false } = {}): Promise<T> {
    const { block } = this;
    if (block) return this.inTurn(block, signal, (signal) => block.run(work, signal));
    return this.track(signal, async (signal) => {
      const single = new TransactionBlock(this.database, this.temporary);
      const result = await single.run(work, signal, readsOnlyFiles).catch(async (error) => {
        await single.rollBack();
        throw error;
      });
      await single.commit(signal);
      return result;
    });
  }

  /** For binding a statement without running it. */
  async peek<T>(work: Work<T>): Promise<T> {
    this.checkUsable();
    return (this.block ?? new TransactionBlock(this.database, this.temporary)).peek(work);
  }

  /** As in PostgreSQL, a second BEGIN does nothing, nor does an end without one. */
  begin(isReadOnly: boolean): void {
    this.checkUsable();
    this.block ??= new TransactionBlock(this.database, this.temporary, isReadOnly);
  }

  /** A failed transaction is rolled back, whatever is asked. */
  async end(how: 'commit' | 'rollback', signal: AbortSignal): Promise<void> {
    const { block } = this;
    this.block = undefined;
    if (!block) return;
    await this.track(signal, (signal) =>
      this.turns.take(() =>
        how === 'commit' && !block.isFailed ? block.commit(signal) : block.rollBack(),
      ),
    );
  }

  /** For the statements that mean nothing outside a block. */
  async control(
    statement: 'SAVEPOINT' | 'RELEASE SAVEPOINT' | 'ROLLBACK TO SAVEPOINT' | 'LOCK',
    signal: AbortSignal,
    work: (block: TransactionBlock, signal: AbortSignal) => Promise<void> | void,
  ): Promise<void> {
    const { block } = this;
    if (!block) {
      const message = `${statement} can only be used in a transaction block`;
      throw new ShoalError('noActiveSqlTransaction', message, { hint: 'Run BEGIN first.' });
    }
    const recovers = statement === 'ROLLBACK TO SAVEPOINT';
    await this.inTurn(block, signal, async (signal) => work(block, signal), recovers);
  }

  /** Gives the way to report that a statement which starts now has failed, however late. */
  onFailure(): () => void {
    const { block } = this;
    return () => void this.turns.take(() => block === this.block && block?.fail());
  }

  refuseInBlock(statement: string): void {
    if (!this.block) return;
    const message = `${statement} cannot run inside a transaction block`;
    throw new ShoalError('activeSqlTransaction', message);
  }

  checkUsable(): void {
    if (this.block?.isFailed) throw inFailedTransaction();
  }

  /** Stops what waits, rolls back, and drops the temporary objects. */
  async close(): Promise<void> {
    const { block } = this;
    this.isClosed = true;
    this.block = undefined;
    for (const controller of this.running.values()) controller.abort(sessionClosed());
    await Promise.allSettled(this.running.keys());
    await block?.rollBack();
    const tables = this.temporary.state.records('table');
    this.temporary.state = CatalogState.EMPTY;
    for (const { object } of tables) {
      if (object.kind === 'table') await this.database.store.discard(object);
    }
  }

  private inTurn<T>(
    block: TransactionBlock,
    given: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
    recovers = false,
  ): Promise<T> {
    return this.track(given, (signal) =>
      this.turns.take(async () => {
        if (block.isFailed && !recovers) throw inFailedTransaction();
        try {
          return await work(signal);
        } catch (error) {
          block.fail();
          throw error;
        }
      }),
    );
  }

  /** The signal that `work` gets is also aborted when the session closes. */
  private async track<T>(given: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
    if (this.isClosed) throw sessionClosed();
    const controller = new AbortController();
    const abort = () => controller.abort(given.reason);
    if (given.aborted) abort();
    given.addEventListener('abort', abort);
    const result = work(controller.signal);
    this.running.set(result, controller);
    try {
      return await result;
    } finally {
      this.running.delete(result);
      given.removeEventListener('abort', abort);
    }
  }
}

function inFailedTransaction(): ShoalError {
  const message = 'current transaction is aborted, commands ignored until end of transaction block';
  return new ShoalError('inFailedSqlTransaction', message, { hint: 'Run ROLLBACK.' });
}

function sessionClosed(): ShoalError {
  return new ShoalError('queryCanceled', 'the session has been closed');
}
