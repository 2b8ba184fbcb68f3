import { mkdirSync, readdirSync, renameSync, rmSync, unlinkSync } from 'node:fs';
import { rm, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { formatByteSize } from '../../shared/memory/byte-size.ts';
import { ACCOUNTS } from '../../shared/memory/ledger.ts';
import { accountOf } from '../../shared/memory/page-table.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { Chunk } from '../../shared/vectors/chunk.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { layOut, type SpilledChunk, writeArrays } from './spilled-chunk.ts';

/** What another thread needs to open the same space. */
interface SpillHandle {
  /** The node's own. It is made by the first write. */
  readonly folder: string;
  readonly quotaBytes: number;
  readonly counts: SharedArrayBuffer;
}

/** One thread's way to spill for one of the pool's owners. Its calls block, and any may throw. */
export interface Spill {
  /** The batch's memory is not kept. The counters get the file, its bytes and its rows. */
  write(rows: Batch | Chunk, counters?: Counters): SpilledChunk;
  /** Removes a file early, whichever thread wrote it. The rest go with their owner, or their query. */
  free(chunk: SpilledChunk): void;
  /** Removes all the owner's files. No thread may be using them. */
  release(): void;
}

/** Each account has these counts. Those of account 0 are the node's. */
const BYTES_ON_DISK = 0;
const BYTES_WRITTEN = 1;
const FILES_NAMED = 2;
const COUNTS = 3;
/** To remove more would take a thread longer than a morsel does. */
const REMOVED_AT_ONCE_BYTES = 32 << 20;

function removeQuietly(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // It is in a folder that a later start clears.
  }
}

/** A node's spill files, as `account/owner/number-size`, and the quota that they share. */
export class SpillSpace {
  private readonly counts: BigInt64Array;
  private removing = Promise.resolve();

  static create(folder: string, quotaBytes: number): SpillSpace {
    const counts = new SharedArrayBuffer(ACCOUNTS * COUNTS * BigInt64Array.BYTES_PER_ELEMENT);
    return new SpillSpace({ folder, quotaBytes, counts });
  }

  constructor(readonly handle: SpillHandle) {
    this.counts = new BigInt64Array(handle.counts);
  }

  of(owner: number): Spill {
    return {
      write: (rows, counters) => {
        const whole = 'batch' in rows ? rows : { batch: rows, bucketStarts: null, bounds: [] };
        const chunk = this.write(owner, whole);
        const spilled = {
          SpilledBytes: chunk.fileBytes,
          SpilledRows: chunk.rows,
          BlocksCreated: 1,
        };
        if (counters) addCounters(counters, spilled);
        return chunk;
      },
      free: (chunk) => this.remove(chunk.path, accountOf(chunk.owner), chunk.fileBytes),
      release: () => this.release(owner),
    };
  }

  /** The size of a query's files, or of all the node's. */
  usedBytes(account = 0): number {
    return this.add(account, BYTES_ON_DISK, 0);
  }

  /** All that a query has written, whether or not it is still there. */
  writtenBytes(account: number): number {
    return this.add(account, BYTES_WRITTEN, 0);
  }

  /** Removes what is left of a query's files. Only then may its account serve another. */
  async closeAccount(account: number): Promise<void> {
    if (!this.hasSpilled(account)) return;
    await this.removing;
    const folder = join(this.handle.folder, `${account}`);
    // A folder that could not be made cannot be removed either.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
    this.charge(account, -this.add(account, BYTES_ON_DISK, 0));
    this.counts.fill(0n, account * COUNTS, (account + 1) * COUNTS);
  }

  /** For a node that is exiting. What a slice writes meanwhile is left for the next start. */
  removeAll(): void {
    removeQuietly(this.handle.folder);
  }

  private write(owner: number, chunk: Chunk): SpilledChunk {
    const { arrays, layout } = layOut(chunk);
    const { fileBytes } = layout;
    const account = accountOf(owner);
    const folder = this.folderOf(owner);
    const path = join(folder, `${this.add(account, FILES_NAMED, 1)}-${fileBytes}`);
    try {
      if (this.charge(account, fileBytes) > this.handle.quotaBytes) throw this.overQuota();
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeArrays(path, arrays);
    } catch (error) {
      if (!this.remove(path, account, fileBytes)) this.charge(account, -fileBytes);
      throw error instanceof ShoalError ? error : this.cannotWrite(error);
    }
    this.add(account, BYTES_WRITTEN, fileBytes);
    return { ...layout, path, owner };
  }

  private release(owner: number): void {
    const account = accountOf(owner);
    if (!this.hasSpilled(account)) return;
    const folder = this.folderOf(owner);
    try {
      const names = readdirSync(folder);
      const bytes = names.reduce((sum, name) => sum + Number(name.split('-')[1]), 0);
      if (bytes <= REMOVED_AT_ONCE_BYTES) rmSync(folder, { recursive: true });
      else this.removeLater(folder, names, account);
      this.charge(account, -bytes);
    } catch {
      // Most owners have no folder. Whatever else is left goes with the query.
    }
  }

  /** One file at a time, so as to hold up neither this thread nor the reads of other queries. */
  private removeLater(folder: string, names: readonly string[], account: number): void {
    const doomed = `${folder}-${this.add(account, FILES_NAMED, 1)}`;
    renameSync(folder, doomed);
    const remove = async () => {
      for (const name of names) await unlink(join(doomed, name));
    };
    this.removing = this.removing.then(remove).catch(() => {});
  }

  /** Says whether the file was there. */
  private remove(path: string, account: number, bytes: number): boolean {
    try {
      unlinkSync(path);
    } catch {
      return false;
    }
    this.charge(account, -bytes);
    return true;
  }

  private hasSpilled(account: number): boolean {
    return this.add(account, FILES_NAMED, 0) > 0;
  }

  private folderOf(owner: number): string {
    return join(this.handle.folder, `${accountOf(owner)}`, `${owner >>> 0}`);
  }

  /** Gives the node's new total. */
  private charge(account: number, bytes: number): number {
    if (account !== 0) this.add(account, BYTES_ON_DISK, bytes);
    return this.add(0, BYTES_ON_DISK, bytes);
  }

  /** Gives the new count. */
  private add(account: number, count: number, amount: number): number {
    return Number(Atomics.add(this.counts, account * COUNTS + count, BigInt(amount))) + amount;
  }

  private overQuota(): ShoalError {
    const quota = formatByteSize(this.handle.quotaBytes);
    return new ShoalError('diskFull', `the node's spill quota of ${quota} is spent`, {
      hint: 'Raise --spill-limit, or --memory-limit so that less is spilled.',
    });
  }

  private cannotWrite(error: unknown): ShoalError {
    const { code, message } = error as NodeJS.ErrnoException;
    const hint = 'Choose another folder with --spill-dir.';
    return code === 'ENOSPC' || code === 'EDQUOT' || code === 'EFBIG'
      ? new ShoalError('diskFull', `no room to spill in ${this.handle.folder}: ${message}`, {
          hint,
        })
      : new ShoalError('ioError', `cannot spill to ${this.handle.folder}: ${message}`, { hint });
  }
}
