import { randomUUID } from 'node:crypto';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import type { WritableStorage } from '../../shared/storage/writable.ts';
import { CatalogState, type RecordChange } from './catalog-state.ts';
import { createWarehouse } from './first-entry.ts';
import { damaged, decodeLogFile, encodeLogFile, entryPath, type LogFile } from './log-file.ts';
import { Turns } from './turns.ts';

/** How long a dropped table is remembered, and how long a transaction may run. */
export const RETENTION_MS = 7 * 24 * 60 * 60 * 1000;
/** How far the storage's clock may lag a leader's. S3 refuses requests beyond this. */
export const CLOCK_SKEW_MS = 15 * 60_000;

const CHECKPOINT_EVERY = 100;
/** A checkpoint costs what the catalog holds, so a large one is written less often. */
const RECORDS_PER_COMMIT = 20;
const MAX_READS_AT_ONCE = 32;
/** At the start several entries are asked for, so that one that is missing from the middle shows. */
const FIRST_READS = 8;

interface Head {
  readonly sequence: number;
  readonly transaction: string;
  readonly state: CatalogState;
}

/**
 * The warehouse's one source of truth: numbered entries, each the changes of one commit. To commit
 * is to be the first to create the next entry, so any number of leaders can share a log.
 */
export class CatalogLog {
  readonly bucketCount: number;
  /** Random, and the same in a copy of the warehouse. */
  readonly warehouseId: string;
  private head: Head;
  private readonly commits = new Turns();
  private readMs = 0;
  /** The last entry and latest cutoff of other leaders' VACUUMs, blind to this one's writers. */
  private foreignSweep = { sequence: 0, cutoffMs: 0 };
  /** Begins the ids of this leader's own sweeps. */
  private readonly sweeper = randomUUID();
  private checkpointDue = CHECKPOINT_EVERY;
  private checkpointing = Promise.resolve();

  private constructor(
    private readonly root: string,
    private readonly storage: WritableStorage,
    first: LogFile,
    private readonly warn: (message: string) => void,
  ) {
    this.bucketCount = defined(first.bucketCount, 'bucket count');
    this.warehouseId = first.transaction;
    this.head = headOf(first);
  }

  /** Starts a new warehouse if there is none. */
  static async open(root: string, storage: WritableStorage, warn: (message: string) => void) {
    const path = entryPath(root, 0);
    const bytes = (await storage.get(path)) ?? (await createWarehouse(root, storage));
    const log = new CatalogLog(root, storage, decodeLogFile(bytes, path), warn);
    await log.readCheckpoint();
    await log.catchUp(FIRST_READS);
    return log;
  }

  /** With every commit of this leader, and those of others that it has come upon. */
  get known(): CatalogState {
    return this.head.state;
  }

  /** The number of the entry that `known` goes up to. */
  get sequence(): number {
    return this.head.sequence;
  }

  /** The transaction of that entry. */
  get transaction(): string {
    return this.head.transaction;
  }

  /** Learns what other leaders have committed. A store is not asked again within `maxAgeMs`. */
  async refresh(maxAgeMs = 0): Promise<void> {
    if (isRemote(this.root) && performance.now() - this.readMs < maxAgeMs) return;
    await this.catchUp(1);
  }

  /**
   * `prepare` checks a transaction against the newest state and gives its changes. It is called
   * again whenever another leader commits first. Any error but 08007 means that nothing changed.
   */
  commit(
    transaction: string,
    prepare: (newest: CatalogState) => Promise<readonly RecordChange[]> | readonly RecordChange[],
    sweepMs?: number,
  ): Promise<void> {
    return this.commits.take(async () => {
      for (;;) {
        const { sequence, state, transaction: previous } = this.head;
        const changes = await prepare(state);
        if (changes.length === 0 && sweepMs === undefined) return;
        const entry = { sequence: sequence + 1, transaction, previous, sweepMs, changes };
        if (await this.append(entry)) {
          this.advance(entry);
          this.checkpointIfDue();
          return;
        }
        await this.catchUp(2);
      }
    });
  }

  /** Comes between listing old files and removing them, so that no other leader commits one. */
  announceSweep(cutoffMs: number): Promise<void> {
    return this.commit(`${this.sweeper}/${randomUUID()}`, () => [], cutoffMs);
  }

  /** A transaction is safe if it began after the listing, or its files cannot have looked old. */
  checkUnswept(began: { readonly sequence: number; readonly atMs: number }): void {
    const { sequence, cutoffMs } = this.foreignSweep;
    if (began.sequence >= sequence || began.atMs - CLOCK_SKEW_MS > cutoffMs) return;
    const message =
      "could not serialize access: another leader's VACUUM may have removed new files";
    throw new ShoalError('serializationFailure', message, { hint: 'Run the transaction again.' });
  }

  /** Waits for the writes that are under way. */
  async close(): Promise<void> {
    await this.commits.take(() => this.checkpointing);
  }

  /** False if another transaction has that place. Unless the write says yes, the entry itself tells. */
  private async append(entry: LogFile): Promise<boolean> {
    const path = entryPath(this.root, entry.sequence);
    let failure: ShoalError | undefined;
    try {
      if (await this.storage.putIfAbsent(path, encodeLogFile(entry))) return true;
    } catch (error) {
      failure = ShoalError.from(error);
    }
    const found = await this.readEntry(entry.sequence).catch((error) => {
      throw outcomeUnknown(failure ?? error);
    });
    if (found && found.transaction !== entry.transaction) return false;
    // In a folder, a failure that leaves the entry there is a failure to sync it.
    if (found && failure && !isRemote(path)) throw outcomeUnknown(failure);
    if (found) return true;
    if (!failure) throw outcomeUnknown(damaged(path, 'its name is taken, but it cannot be read'));
    // A request that was not refused outright may yet arrive.
    throw isRemote(path) && failure.condition === 'ioError' ? outcomeUnknown(failure) : failure;
  }

  /** Reads on from the head, ever more entries at once. The log is never listed. */
  private async catchUp(firstCount: number): Promise<void> {
    const startMs = performance.now();
    for (let count = firstCount; ; count = Math.min(count * 2, MAX_READS_AT_ONCE)) {
      const next = this.head.sequence + 1;
      const entries = await Promise.all(
        Array.from({ length: count }, (_, at) => this.readEntry(next + at)),
      );
      const end = entries.findLastIndex(Boolean) + 1;
      for (let at = 0; at < end; at++) {
        // It may have been written between the two requests.
        const entry = entries[at] ?? (await this.readEntry(next + at));
        if (!entry) throw damaged(entryPath(this.root, next + at), 'it is missing');
        if (entry.sweepMs !== undefined && !entry.transaction.startsWith(this.sweeper)) {
          this.foreignSweep = {
            sequence: Math.max(this.foreignSweep.sequence, entry.sequence),
            cutoffMs: Math.max(this.foreignSweep.cutoffMs, entry.sweepMs),
          };
        }
        this.advance(entry);
      }
      if (end < count) break;
    }
    this.readMs = startMs;
  }

  async readEntry(sequence: number): Promise<LogFile | undefined> {
    const path = entryPath(this.root, sequence);
    const bytes = await this.storage.get(path);
    const entry = bytes && decodeLogFile(bytes, path);
    if (!entry || entry.sequence === sequence) return entry;
    throw damaged(path, `it holds entry ${entry.sequence}`);
  }

  /** Readers and the committer run side by side, so an entry may come twice. */
  private advance({ sequence, transaction, previous, changes }: LogFile): void {
    if (sequence <= this.head.sequence) return;
    if (previous !== this.head.transaction) {
      throw damaged(entryPath(this.root, sequence), 'it does not follow the entry before it');
    }
    this.head = { sequence, transaction, state: this.head.state.with(changes) };
  }

  private get checkpointPath(): string {
    return `${this.root}/catalog/checkpoint.json`;
  }

  /** The entries are all still there, so a damaged checkpoint costs only time. */
  private async readCheckpoint(): Promise<void> {
    const bytes = await this.storage.get(this.checkpointPath);
    try {
      if (!bytes) return;
      const checkpoint = decodeLogFile(bytes, this.checkpointPath);
      this.head = headOf(checkpoint);
      this.planCheckpoint(checkpoint.changes.length);
    } catch (error) {
      if (!(error instanceof ShoalError && error.condition === 'dataCorrupted')) throw error;
      this.warn(`${error.message}; reading the whole log instead`);
      this.checkpointDue = 0;
    }
  }

  private planCheckpoint(records: number): void {
    const commits = Math.max(CHECKPOINT_EVERY, records / RECORDS_PER_COMMIT);
    this.checkpointDue = this.head.sequence + commits;
  }

  /** Nothing waits for it. A slow leader may replace a checkpoint by an older one, which is as true. */
  private checkpointIfDue(): void {
    const { sequence, transaction, state } = this.head;
    if (sequence < this.checkpointDue) return;
    const sinceMs = Date.now() - RETENTION_MS;
    const dropped = state.records('dropped').filter(({ droppedMs = 0 }) => droppedMs > sinceMs);
    const changes = [...state.live(), ...dropped];
    this.planCheckpoint(changes.length);
    this.checkpointing = this.checkpointing
      .then(() =>
        this.storage.put(this.checkpointPath, encodeLogFile({ sequence, transaction, changes })),
      )
      .catch((error) => this.warn(ShoalError.from(error).message));
  }
}

function headOf({ sequence, transaction, changes }: LogFile): Head {
  return { sequence, transaction, state: CatalogState.EMPTY.with(changes) };
}

function outcomeUnknown(failure: unknown): ShoalError {
  const message = `the commit may or may not have happened: ${ShoalError.from(failure).message}`;
  return new ShoalError('transactionResolutionUnknown', message, {
    hint: 'It is there whole or not at all. Look before you run it again.',
  });
}
