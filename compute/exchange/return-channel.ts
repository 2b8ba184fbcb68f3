import { setImmediate } from 'node:timers/promises';
import { Loan } from '../../shared/memory/loan.ts';
import type { Scope } from '../../shared/memory/pool.ts';
import { type ExchangeMessage, MESSAGE_BYTES, NO_MORSEL } from '../../shared/task/exchange.ts';
import type { ReturnSinkSpec } from '../../shared/task/stream-task.ts';
import { startTimer } from '../../shared/task/timers.ts';
import { countedMessage } from '../../shared/task/transfer.ts';
import { encodeBatch } from '../../shared/vectors/ipc.ts';
import { copyRows } from '../../shared/vectors/select.ts';
import { splitBySize } from '../../shared/vectors/size.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { batchesOf, merged, type Run } from '../sort/runs.ts';
import type { Workspace } from '../sort/workspace.ts';
import { countingSpillReads } from '../spill/spilled-chunk.ts';

interface Delivery {
  readonly batch: Batch;
  readonly morsel: string;
  /** Gives the producer its room back. */
  readonly onTaken?: () => void;
}

/** The output of `return` sinks, on its way from the slices to the one reader, the leader. */
export class ReturnChannel {
  private readonly queue: Delivery[] = [];
  private readonly runs: Run[] = [];
  private readonly limit: number;
  private readonly messages = this.encode();
  /** What `readFirst` had no room for. */
  private declined: Promise<IteratorResult<ExchangeMessage, void>> | undefined;
  private rowsQueued = 0;
  private closed = false;
  private wakeReader = () => {};

  /**
   * @param space holds the sorted runs, and their merge.
   * @param producers how many segments write here.
   * @param stopProducers is called once no more rows are wanted.
   */
  constructor(
    private readonly spec: ReturnSinkSpec,
    private readonly space: Workspace & { readonly memory: Scope },
    private producers: number,
    private readonly stopProducers: () => void,
  ) {
    this.limit = spec.limit ?? Infinity;
  }

  get memory(): Scope {
    return this.space.memory;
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

  addRuns(runs: readonly Run[]): void {
    this.runs.push(...runs);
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

  /**
   * Passes on the first messages as they come, as far as they fit in `bytes`. Tells whether any are
   * left, or an error is, for `read`.
   */
  async readFirst(bytes: number, take: (message: ExchangeMessage) => void): Promise<boolean> {
    for (let room = bytes; ; ) {
      const next = this.messages.next();
      const step = await next.catch(() => undefined);
      if (step?.done) return false;
      room -= step ? step.value.batch.length : Infinity;
      if (step && room >= 0) take(step.value);
      else {
        this.declined = next;
        return true;
      }
    }
  }

  async *read(signal: AbortSignal): AsyncIterable<ExchangeMessage> {
    const close = () => this.close();
    signal.addEventListener('abort', close);
    try {
      signal.throwIfAborted();
      const first = await this.declined;
      if (first && !first.done) yield first.value;
      yield* this.messages;
    } finally {
      signal.removeEventListener('abort', close);
      this.close();
    }
  }

  private async *encode(): AsyncGenerator<ExchangeMessage, void> {
    try {
      let rowsLeft = this.limit;
      for await (const { batch, morsel } of this.deliveries()) {
        const rows = Math.min(batch.rows, rowsLeft);
        if (this.closed) break;
        for (const [start, end] of splitBySize(batch, 0, rows, MESSAGE_BYTES)) {
          const started = startTimer();
          const message = { batch: encodeBatch(batch, start, end), morsel };
          // The counters are those of a sort's last merge.
          yield countedMessage(message, started, this.space.counters);
          if (this.closed) break;
        }
        rowsLeft -= rows;
        if (this.closed || rowsLeft === 0) break;
      }
    } finally {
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
    for (const batch of countingSpillReads(this.sortedRows(), this.space.counters)) {
      if (batch) yield { batch, morsel: NO_MORSEL };
      else await setImmediate();
      // The runs go when the channel closes.
      if (this.closed) return;
    }
  }

  /** Each batch is good until the next. Undefined is a pause in long work. */
  private *sortedRows(): Generator<Batch | undefined> {
    const { runs, spec, space } = this;
    let skip = spec.skip ?? 0;
    if (runs.length <= 1) {
      for (const batch of batchesOf(runs.flat(), space)) {
        yield skip < batch.rows ? sliceBatch(batch, skip, batch.rows) : undefined;
        skip = Math.max(skip - batch.rows, 0);
      }
      return;
    }
    const memory = new Loan(space.memory);
    for (const rows of merged(runs, spec, space)) {
      const count = rows?.order.length ?? 0;
      yield rows && skip < count
        ? copyRows(rows.batch, rows.order.subarray(skip), memory)
        : undefined;
      skip = Math.max(skip - count, 0);
      memory.clear();
    }
  }

  private settle(): void {
    if (this.closed && this.producers === 0) {
      this.space.memory.release();
      this.space.spill.release();
    }
    this.wakeReader();
  }
}
