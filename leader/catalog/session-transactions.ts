import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { CatalogState } from './catalog-state.ts';
import type { Database, TemporaryCatalog } from './open-transaction.ts';
import { TransactionBlock, type Work } from './transaction-block.ts';
import { Turns } from './turns.ts';

export type TransactionStatus = 'idle' | 'implicit' | 'open' | 'failed';

/** What a session has to say to its transactions, and to hear of them. */
export interface TransactionOwner {
  isReadOnly(): boolean;
  /** Gives the way back to the session's present state, for a rollback. */
  mark(): () => void;
  onBlockEnd(hasCommitted: boolean): void;
}

const NO_OWNER: TransactionOwner = {
  isReadOnly: () => false,
  mark: () => () => {},
  onBlockEnd() {},
};

/** One session's transactions and temporary objects. */
export class SessionTransactions {
  private readonly temporary: TemporaryCatalog;
  /** Between BEGIN and its end. */
  private block: TransactionBlock | undefined;
  /** Whether the block is one that the protocol puts around statements that come together. */
  private isImplicit = false;
  private restoreSession = () => {};
  /** A client may send statements side by side. Those of a block run in turn. */
  private readonly turns = new Turns();
  private readonly running = new Map<Promise<unknown>, AbortController>();
  private isClosed = false;

  /** With a `trunk`, it shares the temporary objects of that. */
  constructor(
    private readonly database: Database,
    private readonly owner = NO_OWNER,
    private readonly trunk?: SessionTransactions,
  ) {
    this.temporary = trunk?.temporary ?? {
      state: CatalogState.EMPTY,
      commits: new Turns(),
      identities: new Map(),
    };
  }

  get status(): TransactionStatus {
    if (!this.block) return 'idle';
    return this.isImplicit ? 'implicit' : this.block.isFailed ? 'failed' : 'open';
  }

  /** Whether a transaction is open, or is being committed. */
  get isBusy(): boolean {
    return this.block !== undefined || this.running.size > 0;
  }

  get isInBlock(): boolean {
    return this.block !== undefined;
  }

  get hasStarted(): boolean {
    return this.block?.hasStarted ?? false;
  }

  /** Whether there is anything for `close` to undo. */
  get holdsState(): boolean {
    return this.block !== undefined || this.temporary.state.live().length > 0;
  }

  /** In the open transaction, or else in one that commits after `work`. It may be called again. */
  run<T>(work: Work<T>, signal: AbortSignal, { readsOnlyFiles = false } = {}): Promise<T> {
    const { block } = this;
    if (block) return this.inTurn(block, signal, (signal) => block.run(work, signal));
    return this.track(signal, async (signal) => {
      const single = this.newBlock();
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
    return (this.block ?? this.newBlock()).peek(work);
  }

  /** As in PostgreSQL, a second BEGIN does nothing, nor does an end without one. */
  begin(): void {
    this.checkUsable();
    if (!this.block) this.restoreSession = this.owner.mark();
    this.block ??= this.newBlock();
    this.isImplicit = false;
  }

  /** A BEGIN takes the block over, with what has been done in it. */
  beginImplicit(): void {
    if (this.block) return;
    this.begin();
    this.isImplicit = true;
  }

  /** Gives whether it has committed: a failed transaction is rolled back, whatever is asked. */
  async end(how: 'commit' | 'rollback', signal: AbortSignal): Promise<boolean> {
    const { block, restoreSession } = this;
    this.block = undefined;
    if (!block) return how === 'commit';
    return this.track(signal, (signal) =>
      this.turns.take(async () => {
        let hasCommitted = false;
        try {
          const commits = how === 'commit' && !block.isFailed;
          await (commits ? block.commit(signal) : block.rollBack());
          hasCommitted = commits;
        } finally {
          if (!hasCommitted) restoreSession();
          this.owner.onBlockEnd(hasCommitted);
        }
        return hasCommitted;
      }),
    );
  }

  savepoint(name: string, signal: AbortSignal): Promise<void> {
    return this.control('SAVEPOINT', signal, (block) => block.savepoint(name, this.owner.mark()));
  }

  /** For the statements that mean nothing outside a block. */
  async control(
    statement: 'SAVEPOINT' | 'RELEASE SAVEPOINT' | 'ROLLBACK TO SAVEPOINT' | 'LOCK',
    signal: AbortSignal,
    work: (block: TransactionBlock, signal: AbortSignal) => Promise<void> | void,
  ): Promise<void> {
    const { block } = this;
    if (!block || (this.isImplicit && statement !== 'LOCK')) {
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

  /** For an error that no statement threw. */
  async fail(): Promise<void> {
    await this.turns.take(() => this.block?.fail());
  }

  /** An implicit block in which nothing has been done gives way. */
  async refuseInBlock(statement: string, signal: AbortSignal): Promise<void> {
    if (this.status === 'implicit' && !this.hasStarted) await this.end('commit', signal);
    if (!this.block) return;
    const message = `${statement} cannot run inside a transaction block`;
    throw new ShoalError('activeSqlTransaction', message);
  }

  checkUsable(): void {
    if (this.block?.isFailed) throw inFailedTransaction();
  }

  /** Stops what waits, rolls back, and drops the temporary objects once `branches` have closed. */
  async close(branches?: Promise<unknown>): Promise<void> {
    const { block } = this;
    this.isClosed = true;
    this.block = undefined;
    for (const controller of this.running.values()) controller.abort(sessionClosed());
    await Promise.allSettled(this.running.keys());
    await block?.rollBack();
    await branches;
    if (!this.trunk) await this.dropTemporary();
  }

  /** Outside a block. */
  async dropTemporary(): Promise<void> {
    const tables = this.temporary.state.records('table');
    this.temporary.state = CatalogState.EMPTY;
    for (const { object } of tables) {
      if (object.kind === 'table') await this.database.store.discard(object);
    }
  }

  private newBlock(): TransactionBlock {
    return new TransactionBlock(this.database, this.temporary, () => this.owner.isReadOnly());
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
    if (this.isClosed || this.trunk?.isClosed) throw sessionClosed();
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

export function inFailedTransaction(): ShoalError {
  const message = 'current transaction is aborted, commands ignored until end of transaction block';
  return new ShoalError('inFailedSqlTransaction', message, { hint: 'Run ROLLBACK.' });
}

function sessionClosed(): ShoalError {
  return new ShoalError('queryCanceled', 'the session has been closed');
}
