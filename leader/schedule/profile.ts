import { addCounters, type Counters, type SegmentReport } from '../../shared/task/stream-report.ts';
import type { CompiledSegment, CompiledStream } from '../compile/compiler.ts';
import { type PhysicalPlan, type Save, unstack } from '../distribute/physical-plan.ts';
import type { Segment, SegmentStep, Sink } from '../distribute/segments.ts';
import type { QueryStatistics } from '../session/session.ts';
import type { PreparedSegment } from './prepare-segments.ts';

export interface SegmentProfile {
  /** A node's segment, or the steps of one on the leader. */
  readonly segment: Segment | readonly SegmentStep[];
  readonly origin: CompiledSegment['origin'];
  readonly sliceMs: readonly number[];
}

export interface StreamProfile {
  readonly segments: SegmentProfile[];
  /** How often a guess failed and the stream ran again. */
  reruns: number;
  elapsedMs: number;
}

/** What a query did, counted where the work happened and summed over slices and nodes. */
export class Profile {
  readonly streams: StreamProfile[] = [];
  readonly counters = new Map<PhysicalPlan | Sink, Counters>();
  /** For the rows that an exchange brought to their buckets' nodes, or that were spread instead. */
  readonly rowsByNode = new Map<PhysicalPlan | Sink, number[]>();
  private readonly totals = { segmentsCompiled: 0, segmentsReused: 0, generateMs: 0, compileMs: 0 };
  private streamStart = 0;

  statistics(): QueryStatistics {
    return { ...this.totals };
  }

  beginStream(): void {
    this.streams.push({ segments: [], reruns: 0, elapsedMs: 0 });
    this.streamStart = performance.now();
  }

  endStream(): void {
    this.stream.elapsedMs = performance.now() - this.streamStart;
  }

  get stream(): StreamProfile {
    return this.streams[this.streams.length - 1];
  }

  count(step: PhysicalPlan | Sink | undefined, counters: Counters): void {
    if (step) this.counters.set(step, addCounters(this.counters.get(step) ?? {}, counters));
  }

  compiled({ segments, generateMs, compileMs }: CompiledStream): void {
    const compiled = segments.filter((segment) => segment.origin === 'compiled').length;
    this.totals.segmentsCompiled += compiled;
    this.totals.segmentsReused += segments.length - compiled;
    this.totals.generateMs += generateMs;
    this.totals.compileMs += compileMs;
  }

  /** Takes in one segment's reports, one from each node. */
  ran(
    prepared: PreparedSegment,
    { origin }: CompiledSegment,
    reports: readonly SegmentReport[],
  ): void {
    const { segment, specializer, pruning } = prepared;
    const from = segment.source.kind === 'tableRows' ? undefined : segment.source;
    const { read: source, windows } =
      from?.kind === 'window' ? unstack(from) : { read: from, windows: [] };
    this.count(source, afterSkipping(pruning, reports));
    for (const report of reports) {
      this.count(source, { ...report.source, RowsProduced: report.source.RowsRead ?? 0 });
      this.count(segment.sink, report.sink);
      for (const [at, window] of windows.entries())
        this.count(window, report.windows[at] ?? { RowsProduced: 0 });
      for (const [at, step] of report.steps.entries()) this.count(specializer.counted[at], step);
      for (const [at, table] of report.tables.entries()) this.count(specializer.joins[at], table);
    }
    if (source?.kind === 'read') {
      this.countByNode(
        source,
        source.save,
        reports.map((report) => report.source.RowsRead),
      );
    }
    for (const [at, { build }] of specializer.joins.entries()) {
      this.countByNode(
        build,
        build,
        reports.map((report) => report.tables[at]?.BuildRows),
      );
    }
    // A stage is not in the plan, so its join answers for it.
    const staged = segment.stage?.isNew ? this.counters.get(segment.stage.read.save) : undefined;
    if (staged?.SpilledBytes)
      this.count(segment.stage?.join, { SpilledBytes: staged.SpilledBytes });
    this.timed({ segment, origin, sliceMs: reports.flatMap((report) => report.sliceMs) });
  }

  private countByNode(
    step: PhysicalPlan | Sink,
    save: Save,
    rows: readonly (number | undefined)[],
  ): void {
    if (rows.length < 2 || (save.part !== 'buckets' && !save.within)) return;
    const before = this.rowsByNode.get(step) ?? [];
    this.rowsByNode.set(
      step,
      rows.map((count, node) => (count ?? 0) + (before[node] ?? 0)),
    );
  }

  /** A segment that runs again, in a later round of a recursion, adds to its times. */
  timed(profile: SegmentProfile): void {
    const { segments } = this.stream;
    const parts = partsOf(profile);
    const at = segments.findIndex((each) => partsOf(each).every((part, k) => part === parts[k]));
    if (at < 0) segments.push(profile);
    else {
      const sliceMs = segments[at].sliceMs.map((ms, slice) => ms + (profile.sliceMs[slice] ?? 0));
      segments[at] = { ...segments[at], sliceMs };
    }
  }
}

/** What tells a segment from the others of its query. */
function partsOf({ segment }: SegmentProfile): unknown[] {
  if (!('source' in segment)) return [segment[0]];
  const { source, sink } = segment;
  return [source.kind === 'tableRows' ? source.join : source, sink];
}

/** What the leader's pruning kept, less what the nodes then skipped. Nodes may share a file. */
function afterSkipping(pruning: Counters, reports: readonly SegmentReport[]): Counters {
  const files = reports.flatMap((report) => [...(report.files ?? [])]);
  if (files.length === 0) return pruning;
  const skipped = new Set(files.map(([path]) => path));
  for (const [path, wasRead] of files) if (wasRead) skipped.delete(path);
  const rowGroups = reports.reduce((sum, { source }) => sum + (source.NumSegmentFiltered ?? 0), 0);
  return addCounters({ FilesRead: -skipped.size, RowGroupsRead: -rowGroups }, pruning);
}
