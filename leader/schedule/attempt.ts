import { assert } from '../../shared/errors/assert.ts';
import type { MissCause } from '../../shared/errors/miss.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { combineWritten } from '../../shared/task/combine-written.ts';
import type { BufferReport, StreamReport } from '../../shared/task/stream-report.ts';
import type { Written } from '../../shared/task/write-spec.ts';
import type { CompiledSegment } from '../compile/compiler.ts';
import type { Sink } from '../distribute/segments.ts';
import { type DealtStream, dealStream } from './deal-stream.ts';
import type { PreparedSegment } from './prepare-segments.ts';
import type { QueryRun } from './query-run.ts';
import type { ReturnedRows } from './returned-rows.ts';
import type { Cargo, Shipment } from './shipment.ts';

/** Thrown where a guess has failed and been withdrawn: the stream should run again. */
export class Rerun extends Error {}

/** One try at running a stream on the nodes. The first node that fails stops the others. */
export class Attempt {
  readonly prepared: DealtStream;
  readonly stream: number;
  /** By node. */
  readonly returned: readonly ReturnedRows[];
  private readonly run: QueryRun;
  private readonly compiled: readonly CompiledSegment[];
  private readonly reports: readonly Promise<StreamReport>[];
  private trouble: Exclude<StreamReport, { outcome: 'done' }> | undefined;

  private constructor(run: QueryRun, { prepared, compiled }: Cargo, shipment: Shipment) {
    this.run = run;
    this.prepared = prepared;
    this.compiled = compiled;
    this.stream = shipment.stream;
    this.returned = shipment.returned;
    const meters = run.nodes.map((_, node) =>
      run.account.meter(run.profile.streams.length - 1, node),
    );
    shipment.onProgress = (node, progress) => meters[node].progress(progress);
    this.reports = shipment.reports.map(async (coming, node) => {
      const report = await coming;
      meters[node].report(report);
      return this.heed(report);
    });
    run.clock.enter('execute');
    run.profile.expect(this.addToProfile());
  }

  static async start(run: QueryRun, sinks: readonly Sink[]): Promise<Attempt> {
    run.clock.enter('metadata');
    await run.state.fetchScans();
    await run.admit();
    run.clock.enter('generate');
    const stages = run.staging.choose(sinks, run.state, run.account.limits);
    const { prepared, kept } = dealStream(sinks, run.state, stages);
    const compiled =
      sinks.length > 0
        ? await run.code.compile(prepared.segments.map((each) => each.descriptor))
        : [];
    run.clock.enter('ship');
    const cargo = { prepared, compiled };
    return new Attempt(run, cargo, run.headStart.ship(cargo, kept));
  }

  stop(): void {
    for (const node of this.run.nodes) node.stop(this.run.id, this.stream);
  }

  /** Waits for one node, and tells whether all is well so far. */
  async isWellAfter(node: number): Promise<boolean> {
    await this.reports[node];
    return this.trouble === undefined && !this.run.signal.aborted;
  }

  /** Waits for every node. Throws the first error, or `Rerun`. */
  async finish(): Promise<BufferReport[]> {
    const reports = await this.allReports();
    const { trouble } = this;
    this.run.checkCanceled();
    if (trouble?.outcome === 'failed') throw ShoalError.fromData(trouble.error);
    if (trouble) {
      this.withdrawGuess(this.prepared.segments[trouble.segment], trouble.cause);
      throw new Rerun();
    }
    return this.record(reports);
  }

  /** Waits for every node, and gives what those that did not fail have written. */
  async writtenTo(sink: Sink): Promise<Written> {
    const reports = await Promise.all(this.reports);
    const parts = reports
      .flatMap((report) => (report.outcome === 'done' ? report.segments : []))
      .filter(({ segment }) => this.prepared.segments[segment].segment.sink === sink);
    return combineWritten(parts.flatMap(({ written }) => written ?? []));
  }

  /** Ends a stream whose reader has all the rows it wants. What else the nodes met is moot. */
  async abandon(): Promise<void> {
    this.stop();
    this.record(await this.allReports());
  }

  private async allReports(): Promise<StreamReport[]> {
    this.run.clock.enter('execute');
    const reports = await Promise.all(this.reports);
    this.run.clock.enter('merge');
    return reports;
  }

  private heed(report: StreamReport): StreamReport {
    if (report.outcome !== 'done' && !this.trouble) {
      this.trouble = report;
      this.stop();
    }
    return report;
  }

  /** However the stream ends, and whether or not anyone waits for it. A rerun counts for a miss. */
  private async addToProfile(): Promise<void> {
    const { tasks } = this.prepared;
    const { profile } = this.run;
    const [stream, takenAt] = [profile.streams.length - 1, performance.now()];
    const all = await Promise.all(this.reports);
    if (this.trouble?.outcome === 'missed') return;
    const byNode = all.map((report) => (report.outcome === 'missed' ? undefined : report.segments));
    // A stream that had a head start began before it was taken over.
    const ends = byNode[0]?.flatMap(({ slices }) => slices.map(({ endMs }) => endMs)) ?? [];
    const sentAt = Math.min(takenAt, performance.now() - Math.max(0, ...ends));
    for (const [at, prepared] of this.prepared.segments.entries()) {
      const reports = byNode.map((segments) => segments?.find(({ segment }) => segment === at));
      profile.ran({ prepared, code: this.compiled[at], stream, sentAt, tasks: tasks[at], reports });
    }
  }

  private record(reports: readonly StreamReport[]): BufferReport[] {
    const done = reports.filter((report) => report.outcome === 'done');
    const segments = done.flatMap((report) => report.segments);
    if (done.some(({ memory }) => memory.spilledBytes > 0)) this.run.state.hasSpilled = true;
    this.run.reportBadRows(segments.flatMap(({ badRows }) => badRows ?? []));
    return done.flatMap((report) => report.buffers);
  }

  private withdrawGuess({ segment, specializer }: PreparedSegment, cause: MissCause): void {
    const { state, profile } = this.run;
    if (cause.kind === 'arithmetic') {
      assert(specializer.scope.mayGuess, 'wide arithmetic cannot miss');
      state.widen(specializer.describe([]));
    } else if (cause.kind === 'memory') {
      this.run.staging.refuse(cause.table);
    } else {
      assert(segment.source.kind === 'scan', 'only a scan has statistics');
      state.distrust(segment.source.source, cause.path);
    }
    state.discard([...this.prepared.sinkFacts.keys()].filter((sink) => sink.kind === 'save'));
    profile.stream.reruns++;
  }
}
