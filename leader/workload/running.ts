import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';
import { formatByteSize } from '../../shared/memory/byte-size.ts';
import type { RoleId } from '../catalog/access-objects.ts';
import type { QueryProfile } from '../profile/document.ts';
import { Recorder } from '../profile/recorder.ts';
import type { StatementResult } from '../session/session.ts';
import type { Admission, Grant } from './admission.ts';
import type { QueryEstimate } from './estimate.ts';
import { keptError, keptSql } from './kept-text.ts';

export type Status = 'planning' | 'queued' | 'running' | 'success' | 'failed' | 'canceled';

/** Who sent a statement, and what their settings allow it. Infinity or 0 is no limit. */
export interface Submission {
  readonly id: number;
  readonly session: number;
  readonly user: RoleId;
  readonly sql: string;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly scanLimitBytes: number;
  readonly memoryLimitBytes: number;
  readonly threads: number;
}

/** Over all the plans that a statement runs. Memory is that of the fullest node. */
export interface Usage {
  rows: number;
  scanBytes: number;
  peakBytes: number;
  sliceSeconds: number;
}

/** What is known of a statement while it runs, and kept for a while afterwards. */
export interface StatementRecord {
  readonly id: number;
  readonly session: number;
  readonly user: RoleId;
  readonly sql: string;
  readonly startMs: number;
  readonly actual: Usage;
  /** Undefined unless it needed the nodes. */
  estimate?: Usage;
  /** As `queryType` gives it, once it has been parsed. */
  type?: string;
  /** It looks at system tables, and so is not what `pg_last_query_id()` means. */
  readsSystem?: boolean;
  status: Status;
  /** From 0 to 1, by the estimate. */
  progress: number;
  queuedMs: number;
  spilledBytes: number;
  endMs?: number;
  error?: string;
  /** So far, if it is running. Undefined if none could be made. */
  profile(): QueryProfile | undefined;
  /** The reports of nodes that its profile still lacks. */
  expected(): Promise<unknown>[];
}

/** A statement from its arrival to its last row: it can be stopped, and counts what it uses. */
export class RunningStatement {
  readonly record: StatementRecord;
  readonly recorder = new Recorder();
  private readonly controller = new AbortController();
  /** Aborts when the client's does, and when Shoal itself stops the statement. */
  readonly signal = this.controller.signal;
  private timer: NodeJS.Timeout | undefined;
  private stoppedBy: ShoalError | undefined;

  constructor(
    readonly submission: Submission,
    private readonly admission: Admission,
    private readonly onEnd: () => void,
  ) {
    const { session, user, sql, signal } = submission;
    this.record = {
      id: submission.id,
      session,
      user,
      sql: keptSql(sql),
      startMs: Date.now(),
      actual: { rows: 0, scanBytes: 0, peakBytes: 0, sliceSeconds: 0 },
      status: 'planning',
      progress: 0,
      queuedMs: 0,
      spilledBytes: 0,
      profile: () => this.recorder.profile(this.record),
      expected: () => this.recorder.expected(),
    };
    if (signal.aborted) this.controller.abort(signal.reason);
    signal.addEventListener('abort', this.onClientGone);
    this.startTimer();
  }

  cancel(message: string): void {
    this.stop(new ShoalError('queryCanceled', message));
  }

  /** Waits until there is room for one of its plans. */
  async admit(estimate: QueryEstimate, bytes: number): Promise<Grant> {
    const { record, signal } = this;
    const before = record.estimate ?? { rows: 0, scanBytes: 0, peakBytes: 0, sliceSeconds: 0 };
    record.estimate = {
      rows: estimate.rows,
      scanBytes: before.scanBytes + estimate.scanBytes,
      peakBytes: Math.max(before.peakBytes, estimate.peakBytes),
      sliceSeconds: before.sliceSeconds + estimate.sliceSeconds,
    };
    const started = performance.now();
    this.enter('queued');
    this.recorder.clock.enter('queue');
    try {
      const { sliceSeconds } = estimate;
      const { session, id: arrival } = record;
      return await this.admission.admit({ bytes, sliceSeconds, session, arrival, signal });
    } finally {
      record.queuedMs += performance.now() - started;
      this.enter('running');
    }
  }

  addScanned(bytes: number): void {
    const { scanLimitBytes } = this.submission;
    this.record.actual.scanBytes += bytes;
    if (this.record.actual.scanBytes <= scanLimitBytes) return;
    const message = `the statement was stopped: it scanned more than its scan_limit of ${formatByteSize(scanLimitBytes)}`;
    const hint = 'EXPLAIN (ESTIMATE) tells how much a query would read.';
    this.stop(new ShoalError('configurationLimitExceeded', message, { hint }));
  }

  /** Follows the statement to its last row. `onStop` is called if Shoal stops it after it returns. */
  async follow(work: Promise<StatementResult>, onStop: () => void): Promise<StatementResult> {
    const result = await work.catch((error) => {
      throw this.fail(error);
    });
    const { batches, rowsAffected } = result;
    if (Symbol.asyncIterator in batches) {
      const onAbort = () => {
        if (this.stoppedBy && this.record.endMs === undefined) onStop();
        this.end('canceled', this.stoppedBy);
      };
      // A reader that has stalled would never resume the generator.
      if (this.signal.aborted) onAbort();
      else this.signal.addEventListener('abort', onAbort);
      const suspend = () => {
        clearTimeout(this.timer);
        return () => this.startTimer();
      };
      this.recorder.clock.enter('client');
      return { ...result, batches: this.counted(batches), suspend };
    }
    this.record.actual.rows = rowsAffected ?? 0;
    this.end('success');
    return result;
  }

  private async *counted<Batch extends { readonly rows: number }>(batches: AsyncIterable<Batch>) {
    const { clock } = this.recorder;
    clock.enter('other');
    try {
      for await (const batch of batches) {
        if (this.stoppedBy) break;
        this.record.actual.rows += batch.rows;
        const left = clock.enter('client');
        yield batch;
        clock.enter(left);
      }
      // A stopped stream ends like any other, and must not pass for a whole result.
      if (this.stoppedBy) throw this.stoppedBy;
    } catch (error) {
      throw this.fail(error);
    } finally {
      this.end('success');
    }
  }

  private startTimer(): void {
    const { timeoutMs } = this.submission;
    if (timeoutMs <= 0 || this.record.endMs !== undefined) return;
    const reason = `the statement was canceled: statement_timeout is ${timeoutMs} ms`;
    this.timer = setTimeout(() => this.cancel(reason), timeoutMs);
  }

  private readonly onClientGone = (): void => {
    this.controller.abort(this.submission.signal.reason);
  };

  private stop(reason: ShoalError): void {
    if (this.signal.aborted || this.record.endMs !== undefined) return;
    this.stoppedBy = reason;
    this.controller.abort(reason);
  }

  /** Gives the error to throw. A commit whose outcome is unknown must say so, whatever stopped it. */
  private fail(error: unknown): unknown {
    const isUnknown =
      error instanceof ShoalError && error.condition === 'transactionResolutionUnknown';
    const cause = isUnknown ? error : (this.stoppedBy ?? error);
    if (this.signal.aborted) {
      this.end('canceled', cause);
      return cause;
    }
    // Only here is a bug's query known. As a ShoalError, it is not logged again by the protocol.
    const failure = ShoalError.from(cause);
    if (failure.condition === 'internalError') {
      log.error('internal error', { queryId: this.record.id, err: cause });
    }
    this.end('failed', failure);
    return failure;
  }

  private enter(status: Status): void {
    if (this.record.endMs === undefined) this.record.status = status;
  }

  private end(status: Status, error?: unknown): void {
    const { record } = this;
    if (record.endMs !== undefined) return;
    this.recorder.clock.stop();
    clearTimeout(this.timer);
    this.submission.signal.removeEventListener('abort', this.onClientGone);
    Object.assign(record, { status, endMs: Date.now() });
    if (status === 'success') record.progress = 1;
    if (error instanceof Error) record.error = keptError(error);
    this.onEnd();
  }
}
