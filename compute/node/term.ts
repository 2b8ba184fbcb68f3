import { nodeLost, type Peers } from '../../shared/rpc/peers.ts';
import type { ExchangeMessage, FetchRequest } from '../../shared/task/exchange.ts';
import { CodeStore } from './code-store.ts';
import type { Executor } from './executor.ts';
import type { LeaderLink } from './leader-link.ts';
import { readData } from './read-data.ts';

/** What outlasts a term, and with it the node's caches. */
export interface NodeParts {
  readonly address: string;
  readonly executor: Executor;
  readonly peers: Peers;
  readonly dataRoot?: string;
}

/** A node's membership of a cluster, over one control stream. No query outlives it. */
export class Term {
  private readonly codeStore = new CodeStore();
  private readonly queries = new Set<string>();
  private isOver = false;

  constructor(
    readonly link: LeaderLink,
    private readonly node: NodeParts,
  ) {}

  /** Rejects, with the reason, once the stream has ended. */
  async obey(onAdmitted: () => void): Promise<never> {
    const { link, codeStore, queries } = this;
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
        case 'forget':
          peers.forget(command.address);
          break;
        case 'admit':
          onAdmitted();
          break;
        case 'run':
          queries.add(command.task.query);
          executor
            .run(command.task, codeStore.modulesFor(command.task, command.code), (progress) =>
              link.send({ kind: 'progress', id: command.id, progress }),
            )
            .then((report) => link.send({ kind: 'report', id: command.id, report }));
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
      yield* this.node.executor.serve(request, signal);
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
}
