import { EventEmitter, once } from 'node:events';
import type { GarbageWatch } from '../../shared/memory/garbage-watch.ts';
import {
  type ExchangeMessage,
  type FetchRequest,
  FIRST_ROWS_BYTES,
} from '../../shared/task/exchange.ts';
import type { StreamProgress, StreamReport } from '../../shared/task/stream-report.ts';
import type { StreamTask } from '../../shared/task/stream-task.ts';
import { sendChunks } from '../exchange/buffer-transfer.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import type { Executor } from '../node/executor.ts';
import { audit, IS_AUDITED } from './audit.ts';
import { evictOne } from './make-room.ts';
import { QueryState } from './query-state.ts';
import type { NodeResources } from './stream-context.ts';
import type { StreamRun } from './stream-run.ts';

export class NodeExecutor implements Executor {
  private readonly queries = new Map<string, QueryState>();
  /** Tells fetches that came early of each new stream of their query, or of its release. */
  private readonly news = new EventEmitter().setMaxListeners(0);
  private queriesEnding = 0;
  /** Runs while there are queries. */
  private watch: NodeJS.Timeout | undefined;

  constructor(
    readonly node: NodeResources,
    private readonly garbage: GarbageWatch,
  ) {}

  run(
    task: StreamTask,
    code: ReadonlyMap<string, string>,
    onProgress?: (progress: StreamProgress) => void,
  ): Promise<StreamReport> {
    const query = this.queries.get(task.query) ?? new QueryState(this.node, () => this.borrowed());
    this.queries.set(task.query, query);
    this.watch ??= this.watchGarbage();
    const stream = query.start(task, code);
    this.news.emit(topicOf(task.query), 'started');
    const timer = setInterval(() => onProgress?.(stream.progress()), task.progressMs);
    return stream.report.finally(() => clearInterval(timer));
  }

  async firstRows(task: StreamTask, take: (message: ExchangeMessage) => void): Promise<boolean> {
    const [channel] =
      this.queries.get(task.query)?.streams.get(task.stream)?.channels.values() ?? [];
    return channel?.readFirst(FIRST_ROWS_BYTES, take) ?? false;
  }

  stop(query: string, stream: number): void {
    this.queries.get(query)?.streams.get(stream)?.stop();
  }

  release(query: string): void {
    const state = this.queries.get(query);
    this.queries.delete(query);
    if (state) void this.free(state);
    this.news.emit(topicOf(query), 'released');
  }

  async *serve(request: FetchRequest, signal: AbortSignal): AsyncIterable<ExchangeMessage> {
    if (request.kind === 'buffer') {
      const buffer = this.queries.get(request.query)?.buffers.get(request.buffer);
      if (buffer) yield* sendChunks(buffer, request);
    } else {
      const stream = await this.arrival(request.query, request.stream, signal);
      yield* stream?.channels.get(request.channel)?.read(signal) ?? [];
    }
  }

  figures() {
    const { pool, spill, scanner } = this.node;
    return {
      poolUsedBytes: pool.usedBytes(),
      spillBytes: spill.usedBytes(),
      caches: scanner.cacheFigures(),
    };
  }

  async close(): Promise<void> {
    for (const query of [...this.queries.keys()]) this.release(query);
    await Promise.all(this.node.slices.map((slice) => slice.close()));
  }

  /** For a pool that is spent. Says whether any saved rows could go to disk. */
  spillIdleRows(): boolean {
    const all = [...this.queries.values()].flatMap(({ buffers }) => [...buffers.values()]);
    return evictOne(this.borrowed()) || evictOne(all);
  }

  private async free(query: QueryState): Promise<void> {
    this.queriesEnding++;
    await query.release();
    const isLast = this.queries.size === 0 && this.queriesEnding === 1;
    if (IS_AUDITED) console.error(audit(this.node, query.budget, isLast));
    await query.close();
    this.queriesEnding--;
  }

  private watchGarbage(): NodeJS.Timeout {
    const check = () => {
      this.garbage.check();
      this.watch = this.queries.size > 0 ? this.watchGarbage() : undefined;
    };
    return setTimeout(check, this.garbage.pauseMs).unref();
  }

  private borrowed(): SavedBuffer[] {
    return [...this.queries.values()]
      .filter(({ budget }) => budget.borrowedBytes > 0)
      .flatMap(({ buffers }) => [...buffers.values()]);
  }

  /** Undefined if the query is released first. */
  private async arrival(
    query: string,
    stream: number,
    signal: AbortSignal,
  ): Promise<StreamRun | undefined> {
    for (;;) {
      const run = this.queries.get(query)?.streams.get(stream);
      if (run) return run;
      const [event] = await once(this.news, topicOf(query), { signal });
      if (event === 'released' || !this.queries.has(query)) return undefined;
    }
  }
}

function topicOf(query: string): string {
  return `query ${query}`;
}
