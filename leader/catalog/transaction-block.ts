import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { LockRequest } from './locks.ts';
import {
  type Database,
  type Drafts,
  OpenTransaction,
  type TemporaryCatalog,
} from './open-transaction.ts';

/** Other leaders' new secrets are all that a query of files alone could miss. */
const FILES_ONLY_MAX_AGE_MS = 1000;

export type Work<T> = (transaction: OpenTransaction) => Promise<T>;

interface Savepoint {
  readonly name: string;
  /** Undefined if there was no snapshot yet. */
  readonly drafts: Drafts | undefined;
  readonly locks: number;
  readonly restoreSession: () => void;
}

/**
 * A transaction from BEGIN to its end, or that of a single statement. Its snapshot is taken by the
 * first statement that needs one, and so after any LOCK that comes first.
 */
export class TransactionBlock {
  isFailed = false;
  private readonly id = randomUUID();
  private readonly savepoints: Savepoint[] = [];
  private open: OpenTransaction | undefined;

  constructor(
    private readonly database: Database,
    private readonly session: TemporaryCatalog,
    private readonly isReadOnly = () => false,
  ) {}

  /** Whether it has a snapshot. */
  get hasStarted(): boolean {
    return this.open !== undefined;
  }

  /** A statement that meets a locked table stops before it writes, waits, and starts again. */
  async run<T>(work: Work<T>, signal: AbortSignal, readsOnlyFiles = false): Promise<T> {
    const isFirst = !this.open;
    for (;;) {
      if (!this.open) await this.database.log.refresh(readsOnlyFiles ? FILES_ONLY_MAX_AGE_MS : 0);
      if (!this.open) await this.database.store.holds.pause;
      const { id, isReadOnly } = this;
      this.open ??= new OpenTransaction(this.database, this.session, { id, isReadOnly });
      const { open } = this;
      const { drafts } = open;
      open.checkAge();
      try {
        return await work(open);
      } catch (error) {
        const { blockedOn } = open;
        open.drafts = drafts;
        open.blockedOn = undefined;
        if (!blockedOn) throw error;
        await this.database.locks.acquire(blockedOn, signal);
      }
      // Nobody has seen this snapshot, and a newer one has what the lock's holder did.
      if (isFirst) {
        this.open = undefined;
        await open.end();
      }
    }
  }

  /** Shows `work` what the next statement would see, and keeps nothing: not even a snapshot. */
  async peek<T>(work: Work<T>): Promise<T> {
    if (!this.open) await this.database.log.refresh();
    const options = { id: this.id, isReadOnly: this.isReadOnly, isTrial: true };
    const trial = new OpenTransaction(this.database, this.session, options);
    if (this.open) trial.drafts = this.open.drafts;
    try {
      return await work(trial);
    } finally {
      await trial.end();
    }
  }

  async lock(wanted: Omit<LockRequest, 'owner'>, signal: AbortSignal, waits: boolean) {
    const request = { ...wanted, owner: this.id };
    if (waits) return this.database.locks.acquire(request, signal);
    if (this.database.locks.tryAcquire(request)) return;
    throw new ShoalError(
      'lockNotAvailable',
      `could not obtain a lock on table "${wanted.table.name}"`,
    );
  }

  savepoint(name: string, restoreSession: () => void): void {
    const locks = this.database.locks.countOf(this.id);
    this.savepoints.push({ name, drafts: this.open?.drafts, locks, restoreSession });
  }

  release(name: string): void {
    this.savepoints.length = this.indexOf(name);
  }

  rollBackTo(name: string): void {
    const index = this.indexOf(name);
    this.savepoints.length = index + 1;
    this.savepoints[index].restoreSession();
    this.unwind();
    this.isFailed = false;
  }

  /** What no savepoint can bring back goes at once, so that nobody waits for its locks. */
  fail(): void {
    this.isFailed = true;
    this.unwind();
  }

  async commit(signal: AbortSignal): Promise<void> {
    try {
      await this.open?.commit(signal);
    } finally {
      await this.end();
    }
  }

  rollBack(): Promise<void> {
    this.savepoints.length = 0;
    this.unwind();
    return this.end();
  }

  private unwind(): void {
    const savepoint = this.savepoints.at(-1);
    if (this.open) this.open.drafts = savepoint?.drafts ?? this.open.start;
    this.database.locks.release(this.id, savepoint?.locks);
  }

  private async end(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    this.savepoints.length = 0;
    this.database.locks.release(this.id);
    await open?.end();
  }

  private indexOf(name: string): number {
    const index = this.savepoints.findLastIndex((savepoint) => savepoint.name === name);
    if (index >= 0) return index;
    throw new ShoalError('invalidSavepoint', `savepoint "${name}" does not exist`);
  }
}
