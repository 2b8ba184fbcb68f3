import { randomUUID } from 'node:crypto';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { Pacer } from '../../shared/runtime/pacer.ts';
import type { Confinement } from '../../shared/storage/fence.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import type { BadRow } from '../../shared/task/bad-row.ts';
import type { ScanSettings } from '../../shared/task/scan-settings.ts';
import type { SegmentTask, StreamTask } from '../../shared/task/stream-task.ts';
import { type AdaptOptions, Planner } from '../adapt/planner.ts';
import type { Cluster, ComputeNode } from '../cluster/compute-node.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Ids, Query } from '../plan/plan.ts';
import { remembered } from '../plan/remembered.ts';
import type { Write } from '../plan/write.ts';
import { PhaseClock } from '../profile/phase-clock.ts';
import { estimateQuery, type QueryEstimate } from '../workload/estimate.ts';
import { RunAccount } from '../workload/run-account.ts';
import type { RunningStatement } from '../workload/running.ts';
import type { Pricing } from '../workload/tiers.ts';
import { HeadStart } from './head-start.ts';
import { Profile } from './profile.ts';
import { QueryCode } from './query-code.ts';
import { QueryState } from './query-state.ts';
import { Staging } from './staging.ts';

export interface ExecutionContext {
  readonly cluster: Cluster;
  readonly compiler: Compiler;
  readonly ids: Ids;
  readonly signal: AbortSignal;
  readonly useCodeCache: boolean;
  readonly settings: ScanSettings;
  /** Without it, a query keeps its first plan. */
  readonly adapt?: AdaptOptions;
  /** Absent where a plan is never run. */
  readonly statement?: RunningStatement;
  readonly pricing: Pricing;
  readonly secrets: readonly Secret[];
  /** Where the nodes may be redirected, and write. */
  readonly confinement?: Confinement;
  /** How often the query may run again after a fault. */
  readonly maxRetries: number;
  /** What the leader gives the rows to, if not the client: a step of the profile, by its label. */
  readonly sink?: string;
  /** Hears of the rows that a load's scan left out, once its stream has ended. It may throw. */
  onBadRows?(rows: readonly BadRow[]): void;
  /** The query starts again, and will report its bad rows again. */
  onRerun?(): void;
}

/** The query has sent no work yet, and lacks the nodes that it was planned for. */
export class NoNodes extends ShoalError {
  constructor() {
    super('insufficientResources', 'this query needs compute nodes, and the cluster has none', {
      hint: 'Join one with "shoal compute --leader HOST:PORT".',
    });
  }
}

/** What a cluster without nodes plans for. */
const NOMINAL_NODE = { address: '', slices: 1 };

const estimateOf = remembered(estimateQuery, (nodes) => nodes.map((node) => node.slices).join());

/** One execution of a query, on the nodes that were up when it began. */
export class QueryRun {
  readonly id = randomUUID();
  readonly profile = new Profile();
  /** Its statement's. */
  readonly clock: PhaseClock;
  /** For the work that the leader does itself. */
  readonly turns = new Pacer(() => this.checkCanceled());
  readonly state: QueryState;
  readonly staging: Staging;
  readonly headStart = new HeadStart(this);
  readonly code = new QueryCode(this);
  readonly signal: AbortSignal;
  readonly context: ExecutionContext;
  /** The nodes that it plans for, which on a cluster without any is a nominal one. */
  readonly sizes: readonly Pick<ComputeNode, 'address' | 'slices'>[];
  private readonly members: readonly ComputeNode[];
  /** The smallest of their pools. */
  private readonly nodeBytes: number;
  private uploads: StreamTask['uploads'] = [];
  private streamsSent = 0;
  private admitted: RunAccount | undefined;

  constructor(
    readonly work: Query | Write,
    context: ExecutionContext,
  ) {
    const recorder = context.statement?.recorder;
    this.clock = recorder?.clock ?? new PhaseClock();
    this.clock.enter('optimize');
    this.context = context;
    this.signal = context.signal;
    this.members = [...context.cluster.nodes()];
    this.nodeBytes = Math.min(...this.members.map((node) => node.memoryBytes));
    const nodes = this.members.length > 0 ? this.members : [NOMINAL_NODE];
    this.sizes = nodes;
    const { ids, settings, adapt } = context;
    const planner = new Planner(work, {
      nodeCount: nodes.length,
      nodeBytes: this.nodeBytes,
      maySkip: settings.useDataSkipping,
      ids,
      adapt,
    });
    this.state = new QueryState(planner, nodes);
    this.staging = new Staging(ids, this.nodeBytes);
    recorder?.add(this);
  }

  get secrets(): readonly Secret[] {
    return this.context.secrets;
  }

  get nodes(): readonly ComputeNode[] {
    if (this.members.length > 0) return this.members;
    throw new NoNodes();
  }

  /** The scans' metadata must have been fetched. */
  estimate(): QueryEstimate {
    return estimateOf(this.state.query, this.sizes);
  }

  /** Waits for room on the nodes, the first time that the query needs them. */
  async admit(): Promise<void> {
    if (this.admitted) return;
    const { statement, cluster } = this.context;
    this.clock.enter('optimize');
    this.admitted = await RunAccount.open(statement, this.estimate(), this.nodes);
    const present = cluster.nodes();
    if (!this.members.every((node) => present.includes(node))) throw new NoNodes();
  }

  /** While the client has yet to ask for more rows. Gives what to call when it does. */
  awaitReader(): () => void {
    return this.admitted?.awaitReader() ?? (() => {});
  }

  get account(): RunAccount {
    return defined(this.admitted, 'account of an admitted query');
  }

  /** What it was granted on each node, and the most that it may hold there. */
  get memory(): { grantBytes: number; limitBytes: number; nodeBytes: number } | undefined {
    if (!this.admitted) return undefined;
    const { grantBytes, memoryBytes = Infinity } = this.admitted.limits;
    const { nodeBytes } = this;
    return { grantBytes, limitBytes: Math.min(memoryBytes, nodeBytes), nodeBytes };
  }

  reportBadRows(rows: readonly BadRow[]): void {
    if (rows.length > 0) this.context.onBadRows?.(rows);
  }

  checkCanceled(): void {
    if (this.signal.aborted) throw new ShoalError('queryCanceled', 'the query was canceled');
  }

  get hasUploads(): boolean {
    return this.uploads.length > 0;
  }

  /** Rows for the first node, which go with the next task. */
  upload(buffer: number, batches: Uint8Array[]): void {
    this.uploads = [...this.uploads, { buffer, batches }];
  }

  /** The next stream's task for each node. */
  tasks(segmentsOf: (node: number) => readonly SegmentTask[]): StreamTask[] {
    this.checkCanceled();
    const { settings, secrets } = this.context;
    const nodes = this.state.addresses;
    const stream = this.streamsSent++;
    const common = {
      query: this.id,
      queryId: this.context.statement?.record.id,
      stream,
      nodes,
      release: this.state.takeReleases(),
      holders: nodes.length > 1 ? this.state.holders() : undefined,
      settings,
      limits: this.account.limits,
      secrets,
      confinement: this.context.confinement,
    };
    const tasks = nodes.map((_, self) => ({
      ...common,
      self,
      progressMs: this.account.progressMs(self, nodes.length),
      segments: segmentsOf(self),
      uploads: self === 0 ? this.uploads : [],
    }));
    this.uploads = [];
    return tasks;
  }

  /** Stops the query on the nodes, and frees all that it holds there. */
  readonly release = (): void => {
    this.profile.endStream();
    if (this.streamsSent > 0) for (const node of this.members) node.release(this.id);
    this.admitted?.close();
  };
}
