// A file never changes, and its name tells enough to prune by a listing alone. A batch grows by
// being written again under a new name, so that a trickle of statements makes few files.

import { randomBytes } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { mapBounded } from '../../shared/storage/concurrently.ts';
import type { StoredEntry, WritableStorage } from '../../shared/storage/writable.ts';
import { decodeBatch, encodeBatch } from './batch-file.ts';
import { type PackedStatement, sizeOf } from './known-statement.ts';
import { type HistoryLimits, newestWithin } from './limits.ts';

const BATCH_STATEMENTS = 100;
const BATCH_BYTES = 256 * 1024;
const READS_AT_ONCE = 32;
/** When its last statement ended, which batch it is, how many it holds, and its leader's limits. */
const FILE_NAME = /\/\d{15}-([\da-f]{16})-(\d+)-(\d+)-(\d+)\.json$/;
/** What a leader that was killed in a write leaves in a folder. */
const DRAFT_NAME = /\/\.[\da-f]+\.tmp$/;
const DRAFT_LIFE_MS = 3_600_000;

interface Batch {
  readonly id: string;
  readonly statements: readonly PackedStatement[];
  readonly path?: string;
}

interface BatchFile {
  readonly path: string;
  readonly size: number;
  readonly count: number;
  /** Of the leader that wrote it. */
  readonly limits: HistoryLimits;
}

const newBatch = (): Batch => ({ id: randomBytes(8).toString('hex'), statements: [] });

/** The stored history, which all of a warehouse's leaders add to and prune. */
export class BatchFolder {
  private open = newBatch();
  private unwritten: PackedStatement[] = [];
  /** By path. A file that cannot be decoded has none. */
  private readonly contents = new Map<string, readonly PackedStatement[]>();

  constructor(
    private readonly folder: string,
    private readonly storage: WritableStorage,
    private readonly limits: HistoryLimits,
    private readonly onFault: (message: string) => void,
  ) {}

  add(statements: readonly PackedStatement[]): void {
    this.unwritten = newestWithin([...this.unwritten, ...statements], this.limits);
  }

  /** One call at a time. What a failure leaves unwritten goes with the next. */
  async writeAdded(): Promise<void> {
    let hasNewBatch = false;
    while (this.unwritten.length > 0) {
      if (this.filled(this.open).length === this.open.statements.length) this.open = newBatch();
      const before = this.open;
      const grown = this.filled(before);
      this.open = await this.write(before.id, grown);
      const written = new Set(grown);
      this.unwritten = this.unwritten.filter((statement) => !written.has(statement));
      if (before.path) await this.remove([before.path]);
      else hasNewBatch = true;
    }
    if (hasNewBatch) await this.prune();
  }

  /** Fetches the files that it has not read before. */
  async refresh(): Promise<void> {
    // A file that is gone has been replaced, by one that a second listing has.
    if (!(await this.readKept())) await this.readKept();
  }

  /** In no order, and perhaps some twice. */
  statements(): PackedStatement[] {
    return [...this.contents.values()].flat();
  }

  /** Its statements, and as many of the unwritten as it has room for. */
  private filled({ statements }: Batch): PackedStatement[] {
    const all = [...statements, ...this.unwritten];
    const most = Math.min(BATCH_STATEMENTS, this.limits.statements, all.length);
    let count = 0;
    for (let bytes = 0; count < most && bytes < BATCH_BYTES; count++) bytes += sizeOf(all[count]);
    return all.slice(0, count);
  }

  private async write(id: string, statements: readonly PackedStatement[]): Promise<Batch> {
    const endMs = `${statements.at(-1)?.summary.endMs}`.padStart(15, '0');
    const count = `${statements.length}`.padStart(3, '0');
    const limits = `${this.limits.statements}-${this.limits.bytes}`;
    const path = `${this.folder}/${endMs}-${id}-${count}-${limits}.json`;
    await this.storage.put(path, encodeBatch(statements));
    this.contents.set(path, statements);
    return { id, statements, path };
  }

  /** By the widest limits in the folder, so that no leader cuts short another's longer history. */
  private async prune(): Promise<void> {
    const { files, leavings } = await this.survey();
    const widest = (limit: keyof HistoryLimits) =>
      files.reduce((most, { limits }) => Math.max(most, limits[limit]), this.limits[limit]);
    const needed = countNeeded(files, { statements: widest('statements'), bytes: widest('bytes') });
    await this.remove([...leavings, ...files.slice(needed).map(({ path }) => path)]);
  }

  private remove(paths: readonly string[]): Promise<void> {
    for (const path of paths) this.contents.delete(path);
    return this.storage.remove(paths);
  }

  /** Says whether all that it listed was still there. */
  private async readKept(): Promise<boolean> {
    const { wanted } = await this.survey();
    const unread = [...wanted].filter((path) => !this.contents.has(path));
    const found = await mapBounded(unread, READS_AT_ONCE, (path) => this.read(path));
    return found.every(Boolean);
  }

  private async read(path: string): Promise<boolean> {
    let bytes: Uint8Array | undefined;
    try {
      bytes = await this.storage.get(path);
      if (!bytes) return false;
      this.contents.set(path, decodeBatch(bytes));
    } catch (error) {
      if (bytes) this.contents.set(path, []);
      this.onFault(`the query history goes without "${path}": ${ShoalError.from(error).message}`);
    }
    return true;
  }

  /** Lists the batches, newest first, and forgets what it read of those that it no longer wants. */
  private async survey() {
    const known = [...this.contents.keys()];
    const entries: StoredEntry[] = [];
    for await (const entry of this.storage.walk(this.folder)) entries.push(entry);
    const batches = new Map<string, BatchFile>();
    const leavings: string[] = [];
    for (const { path, size, modifiedMs } of entries.reverse()) {
      const [, id, ...numbers] = FILE_NAME.exec(path) ?? [];
      const [count, statements, bytes] = numbers.map(Number);
      if (!id) {
        if (DRAFT_NAME.test(path) && modifiedMs < Date.now() - DRAFT_LIFE_MS) leavings.push(path);
      } else if (batches.has(id)) leavings.push(path);
      else batches.set(id, { path, size, count, limits: { statements, bytes } });
    }
    const files = [...batches.values()];
    const wanted = new Set(files.slice(0, countNeeded(files, this.limits)).map(({ path }) => path));
    for (const path of known) if (!wanted.has(path)) this.contents.delete(path);
    return { files, wanted, leavings };
  }
}

/** How many of the first files it takes to reach either limit. */
function countNeeded(files: readonly BatchFile[], { statements, bytes }: HistoryLimits): number {
  let needed = 0;
  for (; needed < files.length && statements > 0 && bytes > 0; needed++) {
    statements -= files[needed].count;
    bytes -= files[needed].size;
  }
  return needed;
}
