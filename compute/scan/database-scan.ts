import { defined } from '../../shared/errors/assert.ts';
import type { Condition, DatabaseScanSpec } from '../../shared/formats/database/scan-spec.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import type { RemoteBatch, RemoteConnection } from '../../shared/remote/remote.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import { addressOfVector } from './addresses.ts';
import { copyRows } from './pick-rows.ts';
import { ReadAhead, readAheadLimits } from './read-ahead.ts';
import type { Scan, ScanMorsel, ScanRequest } from './scan.ts';

/**
 * Streams one query's rows from an attached database, a morsel for each batch. While the read-ahead
 * is full it takes none, and so the server waits.
 */
export class DatabaseScan implements Scan {
  private readonly queue: ReadAhead;
  private readonly buffers: Scope;
  /** What each morsel holds, until its receipt. */
  private readonly loans = new Map<string, Loan>();
  private readonly totals: Counters = {};
  private connection: RemoteConnection | undefined;
  private batches: AsyncIterator<RemoteBatch> | undefined;
  private state: 'idle' | 'fetching' | 'ended';
  private lastBytes = 0;
  private morsels = 0;

  constructor(
    private readonly request: ScanRequest<DatabaseScanSpec>,
    private readonly pool: Pool,
  ) {
    this.queue = new ReadAhead(readAheadLimits(request, false), () => this.produce());
    this.buffers = pool.scopeIn(request.budget);
    const canMatch = request.keyed.every(({ keys }) => keys.filter.keys > 0);
    this.state = request.spec.splits.length > 0 && canMatch ? 'idle' : 'ended';
  }

  next(): Promise<readonly ScanMorsel[] | undefined> {
    return this.queue.next();
  }

  done({ id }: ScanMorsel): void {
    defined(this.loans.get(id), 'morsel for the receipt').clear();
    this.loans.delete(id);
    this.queue.retire(id);
  }

  /** A fetch that is under way ends at once, since the request's signal has been aborted. */
  async close(): Promise<void> {
    await this.queue.close();
    await this.connection?.close();
    this.buffers.clear();
  }

  counters(): Counters {
    return { ...this.totals };
  }

  private produce(): boolean {
    if (this.state === 'idle' && this.queue.hasRoom(this.lastBytes)) {
      this.state = 'fetching';
      this.queue.track(this.fetch());
    }
    return this.state === 'ended';
  }

  private async fetch(): Promise<void> {
    const started = startTimer();
    this.batches ??= await this.startQuery();
    const { done, value: batch } = await this.batches.next();
    addTime(this.totals, 'RemoteWaitTime', started);
    // The slices may take long over the last rows, if their own reader is slow.
    if (done) await this.connection?.close();
    else this.offer(batch);
    this.state = done ? 'ended' : 'idle';
  }

  private async startQuery(): Promise<AsyncIterator<RemoteBatch>> {
    const { spec, access } = this.request;
    const [{ selectFor }, { openRemote }] = await Promise.all([
      import('../../shared/formats/database/select.ts'),
      import('../../shared/remote/open.ts'),
    ]);
    const { sql, parameters, keys } = selectFor(spec.address.type, spec.read, this.keyTests());
    addCounters(this.totals, { RowsFetched: 0, KeysSent: keys });
    this.connection = await openRemote(spec.address, access.signal);
    return this.connection.read(sql, parameters, spec.read.columns)[Symbol.asyncIterator]();
  }

  private keyTests(): Condition[] {
    const { spec, keyed, exactKeyLimit } = this.request;
    return keyed.map(({ column, keys }) =>
      keys.inFull(column, spec.columns[column].type, exactKeyLimit),
    );
  }

  private offer(batch: RemoteBatch): void {
    const { rows } = batch;
    const id = `${this.request.spec.splits[0].id}.${this.morsels++}`;
    const loan = new Loan(this.buffers);
    const columns = batch.columns.map((vector) => {
      const copy = copyRows(vector, Int32Array.of(0, rows), loan);
      return { kind: 'cached', address: addressOfVector(copy, this.pool) } as const;
    });
    this.loans.set(id, loan);
    this.lastBytes = batchBytes(batch);
    addCounters(this.totals, { RowsFetched: rows, BytesRead: batch.bytes });
    this.queue.admit(id, this.lastBytes);
    this.queue.offer({ id, wantsReceipt: true, rows, columns });
  }
}
