import type { ExchangeMessage, Fetch, FetchRequest } from '../../shared/task/exchange.ts';
import type { NodeFigures } from '../../shared/task/node-figures.ts';
import type { StreamProgress, StreamReport } from '../../shared/task/stream-report.ts';
import type { StreamTask } from '../../shared/task/stream-task.ts';
import type { SpillOptions } from '../spill/spill-folder.ts';

export interface ExecutorOptions extends SpillOptions {
  readonly slices: number;
  /** The size of the pool. */
  readonly memoryBytes: number;
  /** What the node may hold beside it. Unlimited if absent. */
  readonly otherBytes?: number;
  readonly fetch: Fetch;
}

/** A node without its network: the pool, the slices, the buffers and the caches. */
export interface Executor {
  /** `code` has the module of every segment, by hash. Never rejects, and never hangs. */
  run(
    task: StreamTask,
    code: ReadonlyMap<string, string>,
    onProgress?: (progress: StreamProgress) => void,
  ): Promise<StreamReport>;
  /**
   * Passes on the first rows that a stream returns, if it returns any, and tells whether `serve` has
   * more. Call it at once after `run`. Never rejects.
   */
  firstRows(task: StreamTask, take: (message: ExchangeMessage) => void): Promise<boolean>;
  /** Ends a stream early, if it still runs. The query's buffers stay. */
  stop(query: string, stream: number): void;
  /** Stops the query and frees all that it holds, once every slice has let go. */
  release(query: string): void;
  /** A `return` ends with its stream, whatever the outcome: the report tells which. */
  serve(request: FetchRequest, signal: AbortSignal): AsyncIterable<ExchangeMessage>;
  figures(): Pick<NodeFigures, 'poolUsedBytes' | 'spillBytes' | 'caches'>;
  close(): Promise<void>;
}
