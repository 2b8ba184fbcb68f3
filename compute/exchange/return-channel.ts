import type { Scope } from '../../shared/memory/pool.ts';
import { mergeRuns } from '../../shared/runtime/sort/merge.ts';
import { type ExchangeMessage, MESSAGE_BYTES, NO_MORSEL } from '../../shared/task/exchange.ts';
import type { SinkSpec } from '../../shared/task/stream-task.ts';
import { encodeBatch } from '../../shared/vectors/ipc.ts';
import { splitBySize } from '../../shared/vectors/size.ts';
import type { Batch } from '../../shared/vectors/vector.ts';

interface Delivery {
  readonly batch: Batch;
  readonly morsel: string;
  /** Gives the producer its room back. */
  readonly onTaken?: () => void;
}

/** The output of `return` sinks, on its way from the slices to the one reader, the leader. */
export class ReturnChannel {
  private readonly queue: Delivery[] = [];
  private readonly runs: (readonly Batch[])[] = [];
  private readonly limit: number;
  private rowsQueued = 0;
  private closed = false;
  private wakeReader = () => {};

  /**
   * @param memory holds the sorted runs.
   * @param producers how many segments write here.
   * @param stopProducers is called once no more rows are wanted.
   */
  constructor(
    private readonly spec: Extract<SinkSpec, { kind: 'return' }>,
    readonly memory: Scope,
    private producers: number,
    private readonly stopProducers: () => void,
  ) {
    this.limit = spec.limit ?? Infinity;
  }

  get wantsRows(): boolean {
    return !this.closed && this.rowsQueued < this.limit;
  }

  push(delivery: Delivery): void {
    if (!this.wantsRows) return;
    this.queue.push(delivery);
    this.rowsQueued += delivery.batch.rows;
    if (!this.wantsRows) this.stopProducers();
    this.wakeReader();
  }

  addRun(run: readonly Batch[]): void {
    if (run.length > 0) this.runs.push(run);
  }

  /** Every slice has let go of one of the producing segments. */
  endProducer(): void {
    this.producers--;
    this.settle();
  }

  /** Drops what is unread, and ends the reader. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.queue.length = 0;
    this.stopProducers();
    this.settle();
  }

  async *read(signal: AbortSignal): AsyncIterable<ExchangeMessage> {
    const close = () => this.close();
    signal.addEventListener('abort', close);
    try {
      signal.throwIfAborted();
      let rowsLeft = this.limit;
      for await (const { batch, morsel } of this.deliveries()) {
        const rows = Math.min(batch.rows, rowsLeft);
        if (this.closed) break;
        for (const [start, end] of splitBySize(batch, 0, rows, MESSAGE_BYTES)) {
          yield { batch: encodeBatch(batch, start, end), morsel };
          if (this.closed) break;
        }
        rowsLeft -= rows;
        if (this.closed || rowsLeft === 0) break;
      }
    } finally {
      signal.removeEventListener('abort', close);
      this.close();
    }
  }

  private async *deliveries(): AsyncIterable<Delivery> {
    while (!this.closed && (this.producers > 0 || this.queue.length > 0)) {
      const delivery = this.queue.shift();
      if (delivery) {
        delivery.onTaken?.();
        yield delivery;
      } else {
        await new Promise<void>((resolve) => {
          this.wakeReader = resolve;
        });
      }
    }
    if (this.closed) return;
    for await (const batch of mergeRuns(this.runs.map(batchesOf), this.spec.order)) {
      yield { batch, morsel: NO_MORSEL };
    }
  }

  private settle(): void {
    if (this.closed && this.producers === 0) this.memory.release();
    this.wakeReader();
  }
}

async function* batchesOf(run: readonly Batch[]): AsyncIterable<Batch> {
  yield* run;
}
