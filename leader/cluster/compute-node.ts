import type { ExchangeMessage, FetchRequest, FirstRows } from '../../shared/task/exchange.ts';
import type { NodeFigures } from '../../shared/task/node-figures.ts';
import type { StreamProgress, StreamReport } from '../../shared/task/stream-report.ts';
import type { StreamTask } from '../../shared/task/stream-task.ts';

/** The leader's handle on a node. Once the node is lost, calls fail with `connectionFailure`. */
export interface ComputeNode {
  /** Its exchange address, which also names it. */
  readonly address: string;
  readonly slices: number;
  /** The size of its pool. */
  readonly memoryBytes: number;
  /** `code` has the module of every segment, by hash; only those that the node lacks are sent. */
  run(
    task: StreamTask,
    code: ReadonlyMap<string, string>,
    onProgress: (progress: StreamProgress) => void,
    onRows: (rows: FirstRows) => void,
  ): Promise<StreamReport>;
  fetch(request: FetchRequest, signal: AbortSignal): AsyncIterable<ExchangeMessage>;
  stop(query: string, stream: number): void;
  release(query: string): void;
  figures(): Promise<NodeFigures>;
}

export interface Cluster {
  /** The nodes that are up now, in a stable order. */
  nodes(): readonly ComputeNode[];
  /** After a fault: drops the nodes that cannot be reached, by the leader or by one another. */
  check(): Promise<void>;
  /** Resolves when there is a node, none is expected any more, or the signal aborts. */
  awaitNodes(signal: AbortSignal): Promise<void>;
}
