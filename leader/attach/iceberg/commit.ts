// Commits a change exactly once. Each attempt requires the very state that it was made for, in
// which the change was seen to be undone. So of all the attempts, even those that arrive late, at
// most one succeeds. Files are removed only when no attempt that names them can have succeeded.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { removeQuietly } from '../../../shared/storage/remove-quietly.ts';
import { writableStorageFor } from '../../../shared/storage/writable-for.ts';
import type { AttachedContext } from '../attached-catalog.ts';
import type { Append, NewSnapshot } from './append-snapshot.ts';
import { backOff } from './exchange.ts';
import type { LoadedTable } from './loaded-table.ts';
import { isRefusal, Refusal } from './refusal.ts';
import type { Commit, RestClient } from './rest-client.ts';
import { lendVendedKeys } from './vended-secrets.ts';

const MAX_ATTEMPTS = 12;
const MAX_UNANSWERED = 3;

export interface Change {
  /** The table as the statement found it. */
  readonly base: LoadedTable | undefined;
  /** Throws if the change cannot be made to this state of the table. */
  prepare(base: LoadedTable | undefined): Promise<Commit & Pick<NewSnapshot, 'files'>>;
  outcomeIn(now: LoadedTable | undefined): 'done' | 'undone' | 'unknown';
}

export class Committer {
  /** Attempts that may have succeeded, or may yet. */
  private unanswered = 0;
  /** Those of the attempt in hand. */
  private manifests: NewSnapshot['files'] = [];

  constructor(
    private readonly client: RestClient,
    private readonly written: Append,
    private readonly context: AttachedContext,
  ) {}

  async commit(change: Change): Promise<void> {
    try {
      await this.persist(change);
    } catch (error) {
      if (this.unanswered > 0) throw this.inDoubt(error);
      await this.removeManifests();
      await removeQuietly(this.written.files, this.context.access.secrets);
      throw error;
    }
  }

  private async persist(change: Change): Promise<void> {
    const { signal } = this.context;
    let { base } = change;
    for (let attempt = 1; ; attempt++) {
      const refusal = await this.attempt(change, base);
      if (!refusal) return;
      // Even a conflict is in doubt until the table is seen: a proxy may have sent it twice.
      this.unanswered++;
      await backOff(attempt);
      base = await this.client.load(this.written.table.identifier);
      const outcome = change.outcomeIn(base);
      if (outcome === 'done') return;
      if (!refusal.isInDoubt) {
        this.unanswered--;
        await this.removeManifests();
      }
      const isHopeless = this.unanswered >= (outcome === 'unknown' ? 1 : MAX_UNANSWERED);
      if (isHopeless || attempt === MAX_ATTEMPTS) throw refusal;
      signal.throwIfAborted();
      if (base) lendVendedKeys(base, this.client.settings, this.context);
    }
  }

  /** Gives the refusal, if it is worth another look at the table. */
  private async attempt(change: Change, base: LoadedTable | undefined) {
    const { access, signal } = this.context;
    const { files, ...commit } = await change.prepare(base);
    this.manifests = files;
    for (const { path, bytes } of files) await writableStorageFor(path, access).put(path, bytes);
    signal.throwIfAborted();
    try {
      await this.client.commit(this.written.table.identifier, commit);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal && (error.isInDoubt || isRefusal(error, 409, 429))) return error;
      throw error;
    }
  }

  private async removeManifests(): Promise<void> {
    await removeQuietly(this.manifests, this.context.access.secrets);
    this.manifests = [];
  }

  private inDoubt(cause: unknown): ShoalError {
    const { files, snapshotId } = this.written;
    const reason = this.context.signal.aborted ? 'it was canceled' : ShoalError.from(cause).message;
    const sign = files.length > 0 ? `the table has snapshot ${snapshotId}` : 'the table exists';
    const message = `it is not known whether the commit succeeded: ${reason}`;
    const hint = `It did if ${sign}. Its files have been left in place.`;
    return new ShoalError('transactionResolutionUnknown', message, { hint });
  }
}
