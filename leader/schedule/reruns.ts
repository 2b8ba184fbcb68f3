import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Query } from '../plan/plan.ts';
import type { Write } from '../plan/write.ts';
import { type ExecutionContext, NoNodes, QueryRun } from './query-run.ts';

/**
 * The runs of one query. After a fault it starts again from nothing, on the nodes that are then up:
 * a lost node takes a share of every saved input with it, and `random()` would deal them otherwise.
 */
export class Reruns {
  /** The one under way, or the last. */
  run: QueryRun;
  private retries = 0;

  constructor(
    private readonly work: Query | Write,
    private readonly context: ExecutionContext,
  ) {
    this.run = new QueryRun(work, context);
  }

  /** For work of which the client sees nothing until it is complete. */
  async complete<Result>(perform: (run: QueryRun) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await perform(this.run);
      } catch (error) {
        await this.recover(error);
      }
    }
  }

  /** Another run might give its rows in another order, so there is none once a row has left. */
  async *stream(rowsOf: (run: QueryRun) => AsyncIterable<Batch>): AsyncGenerator<Batch> {
    for (let hasSentRows = false; ; ) {
      try {
        for await (const batch of rowsOf(this.run)) {
          hasSentRows ||= batch.rows > 0;
          const onRead = this.run.awaitReader();
          try {
            yield batch;
          } finally {
            onRead();
          }
        }
        return;
      } catch (error) {
        // The leader may have made rows of its own before the query first needed a node.
        if (hasSentRows && (isFault(error) || error instanceof NoNodes)) throw this.cutShort(error);
        await this.recover(error);
      }
    }
  }

  /** Prepares the next run, or throws if there is to be none. */
  private async recover(error: unknown): Promise<void> {
    const { cluster, signal, maxRetries } = this.context;
    const hadNodes = !(error instanceof NoNodes);
    if (hadNodes) {
      if (!isFault(error)) throw error;
      this.run.checkCanceled();
      const checked = cluster.check();
      if (this.retries++ >= maxRetries) throw exhausted(error, maxRetries);
      log.warn(`a query will run again: ${error.message}`, {
        queryId: this.context.statement?.record.id,
      });
      await unlessAborted(checked, signal);
    }
    this.run.clock.enter('queue');
    await cluster.awaitNodes(signal);
    this.run.checkCanceled();
    if (cluster.nodes().length === 0) throw error;
    this.context.onRerun?.();
    this.run.profile.fault = error.message;
    this.run = new QueryRun(this.work, this.context);
  }

  private cutShort({ message }: ShoalError): ShoalError {
    void this.context.cluster.check();
    return new ShoalError('connectionFailure', message, {
      hint: 'The rows so far are only part of the result. Discard them, and run the query again.',
    });
  }
}

export function isFault(error: unknown): error is ShoalError {
  return error instanceof ShoalError && error.isTransient === true;
}

function exhausted({ condition, message }: ShoalError, retries: number): ShoalError {
  const hint = `The statement may succeed if you run it again. query_retries is ${retries}.`;
  return new ShoalError(condition, message, { hint });
}

function unlessAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const settle = () => {
      signal.removeEventListener('abort', settle);
      resolve();
    };
    signal.addEventListener('abort', settle);
    work.then(settle);
  });
}
