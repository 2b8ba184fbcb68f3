import { log } from '../../shared/log/log.ts';
import type { Command } from '../../shared/rpc/cluster-protocol.ts';
import { nodeLost, type Peers } from '../../shared/rpc/peers.ts';
import type { ExchangeMessage, FetchRequest } from '../../shared/task/exchange.ts';
import type { NodeFigures } from '../../shared/task/node-figures.ts';
import type { StreamTask } from '../../shared/task/stream-task.ts';
import { CodeStore } from './code-store.ts';
import type { Executor } from './executor.ts';
import type { LeaderLink } from './leader-link.ts';
import { readData } from './read-data.ts';
import { tuneV8For } from './tune-v8.ts';

/** What outlasts a term, and with it the node's caches. */
export interface NodeParts {
  readonly address: string;
  readonly executor: Executor;
  readonly peers: Peers;
  readonly dataRoot?: string;
  /** To other nodes. */
  readonly sent: { bytes: number };
}

/** A node's membership of a cluster, over one control stream. No query outlives it. */
export class Term {
  private readonly codeStore = new CodeStore();
  private readonly queries = new Set<string>();
  private lastNodes: StreamTask['nodes'] = [];
  private isOver = false;

  constructor(
    readonly link: LeaderLink,
    private readonly node: NodeParts,
  ) {}

  /** Rejects, with the reason, once the stream has ended. */
  async obey(onAdmitted: () => void): Promise<never> {
    const { link, queries } = this;
    const { executor, peers, dataRoot } = this.node;
    peers.watch(link.heartbeatMs);
    for (;;) {
      const command = await link.nextCommand();
      switch (command.kind) {
        case 'probe':
          peers
            .probe(command.address)
            .then((reached) => link.send({ kind: 'probed', id: command.id, reached }));
          break;
        case 'readData':
          readData(command, dataRoot).then((sight) =>
            link.send({ kind: 'dataRead', id: command.id, sight }),
          );
          break;
        case 'measure':
          link.send({ kind: 'measured', id: command.id, figures: this.figures() });
          break;
        case 'forget':
          peers.forget(command.address);
          break;
        case 'admit':
          onAdmitted();
          break;
        case 'run':
          this.run(command);
          break;
        case 'stop':
          executor.stop(command.query, command.stream);
          break;
        case 'release':
          queries.delete(command.query);
          executor.release(command.query);
          break;
        default:
          command satisfies never;
      }
    }
  }

  /** The leader may not know yet that a term has ended. Rows that went with it must not pass for none. */
  async *serve(request: FetchRequest, signal: AbortSignal): AsyncIterable<ExchangeMessage> {
    const gone = () => nodeLost(this.node.address, "it no longer holds the query's rows");
    if (request.kind === 'buffer' && !this.queries.has(request.query)) throw gone();
    try {
      for await (const message of this.node.executor.serve(request, signal)) {
        if (request.kind === 'buffer') this.node.sent.bytes += message.batch.length;
        yield message;
      }
    } catch (error) {
      if (!this.isOver) throw error;
    }
    if (this.isOver) throw gone();
  }

  end(): void {
    this.isOver = true;
    this.link.close();
    for (const query of this.queries) this.node.executor.release(query);
    this.queries.clear();
    this.node.peers.close();
  }

  private run({ id, task: given, nodes = this.lastNodes, code }: Command & { kind: 'run' }): void {
    this.lastNodes = nodes;
    const task = { ...given, nodes };
    const { link, node } = this;
    const about = { queryId: task.queryId, node: node.address, stream: task.stream };
    const startMs = performance.now();
    log.debug('stream began', about);
    this.queries.add(task.query);
    const modules = this.codeStore.modulesFor(task, code);
    const ended = node.executor.run(task, modules, (progress) =>
      link.send({ kind: 'progress', id, progress }),
    );
    tuneV8For(ended);
    Promise.all([ended, this.sendFirstRows(id, task)]).then(([report, unsent]) => {
      const rows = unsent.length > 0 ? { messages: unsent.splice(0) } : undefined;
      link.send({ kind: 'report', id, report, rows });
      const elapsedMs = Math.round(performance.now() - startMs);
      log.info('stream ended', { ...about, outcome: report.outcome, elapsedMs });
    });
  }

  /** Rows wait for the end of the event loop's turn. Gives those that do, for the report to take. */
  private async sendFirstRows(id: number, task: StreamTask): Promise<ExchangeMessage[]> {
    const unsent: ExchangeMessage[] = [];
    const send = (hasMore: boolean) =>
      this.link.send({ kind: 'rows', id, rows: { messages: unsent.splice(0), hasMore } });
    const hasMore = await this.node.executor.firstRows(task, (message) => {
      if (unsent.push(message) === 1) setImmediate(() => unsent.length > 0 && send(false));
    });
    if (hasMore) send(true);
    return unsent;
  }

  private figures(): NodeFigures {
    return {
      ...this.node.executor.figures(),
      startMs: performance.timeOrigin,
      residentBytes: process.memoryUsage.rss(),
      sentBytes: this.node.sent.bytes,
      queries: this.queries.size,
    };
  }
}
