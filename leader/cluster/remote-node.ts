import { isDeepStrictEqual } from 'node:util';
import { assert } from '../../shared/errors/assert.ts';
import type { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Command, DataSight, NodeEvent } from '../../shared/rpc/cluster-protocol.ts';
import { nodeLost, type Peers } from '../../shared/rpc/peers.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import type { ExchangeMessage, FetchRequest, FirstRows } from '../../shared/task/exchange.ts';
import type { NodeFigures } from '../../shared/task/node-figures.ts';
import type { StreamProgress, StreamReport } from '../../shared/task/stream-report.ts';
import type { StreamTask } from '../../shared/task/stream-task.ts';
import type { ComputeNode } from './compute-node.ts';
import type { NodeIdentity, NodeLink } from './node-link.ts';
import { ShippedCode } from './shipped-code.ts';

interface Question {
  onProgress?(progress: StreamProgress): void;
  onRows?(rows: FirstRows): void;
  resolve(answer: NodeEvent): void;
  reject(error: ShoalError): void;
}

/** Turns a control stream into calls that return. */
export class RemoteNode implements ComputeNode {
  readonly address: string;
  readonly slices: number;
  readonly memoryBytes: number;
  private readonly shipped = new ShippedCode();
  private readonly questions = new Map<number, Question>();
  /** Those that it has been sent a task of, until they are released. */
  private readonly queries = new Set<string>();
  /** It finishes the queries that it has, and gets no others. */
  isDraining = false;
  private lastNodes: StreamTask['nodes'] = [];
  private nextId = 0;
  private lossReason?: string;

  constructor(
    readonly link: NodeLink,
    identity: NodeIdentity,
    private readonly peers: Peers,
  ) {
    this.address = identity.address;
    this.slices = identity.slices;
    this.memoryBytes = identity.memoryBytes;
  }

  get isLost(): boolean {
    return this.lossReason !== undefined;
  }

  async run(
    { nodes, ...task }: StreamTask,
    modules: ReadonlyMap<string, string>,
    onProgress: Question['onProgress'],
    onRows: Question['onRows'],
  ): Promise<StreamReport> {
    this.queries.add(task.query);
    const isNew = !isDeepStrictEqual(nodes, this.lastNodes);
    this.lastNodes = nodes;
    const code = this.shipped.deltaFor(modules);
    const answer = await this.ask(
      { kind: 'run', id: this.nextId++, task, nodes: isNew ? nodes : undefined, code },
      { onProgress, onRows },
    );
    assert(answer.kind === 'report', 'a run is answered by a report');
    return answer.report;
  }

  /** Whether this node can reach the exchange port of another. A lost node reaches nothing. */
  async reaches(other: RemoteNode): Promise<boolean> {
    const probe = this.ask({ kind: 'probe', id: this.nextId++, address: other.address });
    const answer = await probe.catch(() => undefined);
    return answer?.kind === 'probed' && answer.reached;
  }

  async readData(root: string, name: string, secret: Secret): Promise<DataSight> {
    const answer = await this.ask({ kind: 'readData', id: this.nextId++, root, name, secret });
    assert(answer.kind === 'dataRead', 'a read is answered by what was read');
    return answer.sight;
  }

  async figures(): Promise<NodeFigures> {
    const answer = await this.ask({ kind: 'measure', id: this.nextId++ });
    assert(answer.kind === 'measured', 'a node answers with its figures');
    return {
      ...answer.figures,
      caches: { code: this.shipped.figures(), ...answer.figures.caches },
    };
  }

  async *fetch(request: FetchRequest, signal: AbortSignal): AsyncIterable<ExchangeMessage> {
    try {
      // Another node may since have joined at the same address.
      this.throwIfLost();
      yield* this.peers.fetch(this.address, request, signal);
    } catch (error) {
      this.throwIfLost();
      throw error;
    }
  }

  stop(query: string, stream: number): void {
    this.link.send({ kind: 'stop', query, stream });
  }

  release(query: string): void {
    this.link.send({ kind: 'release', query });
    this.queries.delete(query);
    this.dismissIfDrained();
  }

  handle(event: NodeEvent): void {
    if (event.kind === 'heartbeat') return;
    if (event.kind === 'progress') {
      this.questions.get(event.id)?.onProgress?.(event.progress);
      return;
    }
    if (event.kind === 'draining') {
      this.isDraining = true;
      this.dismissIfDrained();
      return;
    }
    if ('rows' in event && event.rows) this.questions.get(event.id)?.onRows?.(event.rows);
    if (event.kind === 'rows') return;
    this.questions.get(event.id)?.resolve(event);
    this.questions.delete(event.id);
  }

  /** Fails all that waits on the node, now and later. */
  lose(reason: string): void {
    this.lossReason = reason;
    for (const question of this.questions.values()) question.reject(nodeLost(this.address, reason));
    this.questions.clear();
  }

  private dismissIfDrained(): void {
    if (this.isDraining && this.queries.size === 0) this.link.close('it was told to stop');
  }

  private ask(
    command: Command & { id: number },
    listeners?: Pick<Question, 'onProgress' | 'onRows'>,
  ): Promise<NodeEvent> {
    return new Promise((resolve, reject) => {
      this.throwIfLost();
      this.link.send(command);
      this.questions.set(command.id, { resolve, reject, ...listeners });
    });
  }

  private throwIfLost(): void {
    if (this.lossReason !== undefined) throw nodeLost(this.address, this.lossReason);
  }
}
