import { assert, defined } from '../../shared/errors/assert.ts';
import type { BufferReport } from '../../shared/task/stream-report.ts';
import type { BufferId } from '../../shared/task/stream-task.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { Planner } from '../adapt/planner.ts';
import type { ComputeNode } from '../cluster/compute-node.ts';
import type {
  DistributedQuery,
  RecursiveNode,
  Save,
  ScanNode,
} from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import { nextStream, readyStream, type Stream, stepsUnder } from '../distribute/streams.ts';
import { keyOfData } from '../plan/key-of-data.ts';
import type { TableSource } from '../plan/table-source.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import type { Facts } from '../specialize/facts.ts';
import { type Leaf, Leaves } from './leaves.ts';
import { ArithmeticMisses } from './misses.ts';

/** By any query. Each may change how a stream is specialised. */
let guessesWithdrawn = 0;

export type SinkFacts = ReadonlyMap<Sink, readonly Facts[]>;

/** How far a query has come. */
export class QueryState {
  readonly planner: Planner;
  /** Those of the query's nodes, and their slices in all. */
  readonly addresses: readonly string[];
  readonly slices: number;
  readonly misses: ArithmeticMisses;
  readonly leaves = new Leaves();
  /** Whether any node has spilled for it. */
  hasSpilled = false;
  readonly isRecursive: boolean;
  /** Those that the result's own stream fills, ahead of its one gather. */
  lastSaves: readonly Save[] = [];
  /** For each recursion under way, the rows that its last round added. */
  readonly lastRows = new Map<number, readonly Batch[]>();
  /** The complete saves that the nodes hold, each with its facts as text. */
  private readonly held = new Map<Save, string>();
  private readonly distrusted = new Map<TableSource, Set<string>>();
  private readonly scans: readonly ScanNode[];
  private fetched: Promise<unknown> | undefined;
  private toRelease: Save[] = [];

  constructor(
    planner: Planner,
    private readonly nodes: readonly Pick<ComputeNode, 'address' | 'slices'>[],
  ) {
    this.planner = planner;
    this.addresses = nodes.map((node) => node.address);
    this.slices = nodes.reduce((sum, node) => sum + node.slices, 0);
    const steps = stepsUnder(this.query.root, () => false);
    this.isRecursive = steps.some(({ kind }) => kind === 'recursive');
    this.scans = steps.filter((step) => step.kind === 'scan');
    this.misses = new ArithmeticMisses(this.scans.map(({ source }) => source.name));
  }

  /** The plan as it stands. It may be another after each stream. */
  get query(): DistributedQuery {
    return this.planner.current;
  }

  /** Lets sources get the metadata that their filters leave. No scan is planned before it ends. */
  fetchScans(): Promise<unknown> {
    this.fetched ??= Promise.all(
      this.scans.map(({ source, columns, filters }) =>
        source.fetch?.({ columns, filters: filters.filter(({ kind }) => kind !== 'keyFilter') }),
      ),
    );
    return this.fetched;
  }

  /** The streams in order. Each is cut only when the one before has completed its saves. */
  *streams(): Generator<Stream> {
    const cut = () => nextStream(this.query, (save) => this.leaves.has(save));
    const reportsOf = (save: Save) => this.leaves.get(save)?.reports;
    for (let streamsRun = 0; ; streamsRun++) {
      const planned = cut();
      const { hasSpilled } = this;
      const progress = { streamsRun, stillRead: planned.stillRead, reportsOf, hasSpilled };
      const { stream, stillRead } = this.planner.adapt(progress) ? cut() : planned;
      this.discard([...this.held.keys()].filter((save) => !stillRead.has(save)));
      if (stream.kind === 'result') this.lastSaves = stream.saves;
      yield stream;
      if (stream.kind === 'result') return;
    }
  }

  /** The same for one round of a recursion, within a stream of the above. */
  *roundStreams({ step, repeated }: RecursiveNode): Generator<Stream> {
    this.discard(repeated.filter((save) => this.held.has(save)));
    for (const save of repeated) this.leaves.delete(save);
    for (;;) {
      const { stream } = readyStream({ ...this.query, root: step }, (save) =>
        this.leaves.has(save),
      );
      yield stream;
      if (stream.kind === 'result') return;
    }
  }

  complete(save: Save, leaf: Leaf): void {
    this.leaves.set(save, leaf);
    this.held.set(save, `${save.buffer}${keyOfData(leaf.facts)}`);
  }

  /** Completes the saves among these sinks, though no node has filled them. */
  assume(sinkFacts: SinkFacts): void {
    for (const [sink, facts] of sinkFacts) if (sink.kind === 'save') this.complete(sink, { facts });
  }

  /** A copy in which these saves are complete too, and the stream that would then come. */
  beyond(sinkFacts: SinkFacts): { state: QueryState; stream: Stream } {
    const state = new QueryState(this.planner, this.nodes);
    for (const [save, leaf] of this.leaves) state.leaves.set(save, leaf);
    state.assume(sinkFacts);
    const { stream } = nextStream(this.query, (save) => state.leaves.has(save));
    if (stream.kind === 'result') state.lastSaves = stream.saves;
    return { state, stream };
  }

  /** For each complete save, a bit for each node that has rows of it. */
  holders(): Map<BufferId, bigint> {
    const holders = new Map<BufferId, bigint>();
    for (const save of this.held.keys()) {
      const { reports } = this.leaves.get(save) ?? {};
      const bitOf = ({ rows }: BufferReport, node: number) => (rows > 0 ? 1n << BigInt(node) : 0n);
      if (reports)
        holders.set(
          save.buffer,
          reports.map(bitOf).reduce((all, bit) => all | bit, 0n),
        );
    }
    return holders;
  }

  /** All but the plan that specialising a query's next stream depends on. */
  situation(): string {
    return [guessesWithdrawn, this.slices, ...this.addresses, ...this.held.values()].join();
  }

  readonly factsOf = (save: Save): readonly Facts[] =>
    defined(this.leaves.get(save), 'leaf for a save').facts;

  /** The segment's arithmetic has outgrown doubles. */
  widen(descriptor: Descriptor): void {
    this.misses.add(descriptor);
    guessesWithdrawn++;
  }

  distrust(source: TableSource, path: string): void {
    const paths = this.distrusted.get(source) ?? new Set();
    // Otherwise the stream would run again for ever.
    assert(!paths.has(path), 'statistics that are not used cannot be false');
    this.distrusted.set(source, paths.add(path));
    source.distrust(path);
    guessesWithdrawn++;
  }

  /** Has the nodes free these with the next task. */
  discard(saves: readonly Save[]): void {
    for (const save of saves) this.held.delete(save);
    this.toRelease.push(...saves);
  }

  takeReleases(): number[] {
    const buffers = this.toRelease.map((save) => save.buffer);
    this.toRelease = [];
    return buffers;
  }
}
