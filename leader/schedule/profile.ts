import { PROFILING } from '../../shared/task/profiling.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { CompiledSegment, CompiledStream } from '../compile/compiler.ts';
import type { Save } from '../distribute/physical-plan.ts';
import type { Segment, SegmentStep, Sink } from '../distribute/segments.ts';
import type { SliceProfile } from '../profile/document.ts';
import type { QueryStatistics } from '../session/session.ts';
import { type ReportedSegment, type Step, StepCounts } from './step-counts.ts';

/** So many reports may wait to be added up. A recursion would pile them up without end. */
const MAX_WAITING = 64;

/** Times are by `performance.now()`, here and in the slices below. */
export interface StreamRun {
  readonly start: number;
  end?: number;
  /** How often a guess failed and the stream ran again. */
  reruns: number;
}

/** One run of a segment. */
export interface SegmentRun {
  /** A node's segment, or the steps of one on the leader. */
  readonly segment: Segment | readonly SegmentStep[];
  readonly stream: number;
  readonly code: Omit<CompiledSegment, 'code'>;
  readonly inputRows: number;
  readonly outputRows: number;
  readonly counters: Counters;
  readonly slices: readonly SliceProfile[];
}

/** All runs of one: a recursion has one for each round. */
export interface SegmentRuns extends Pick<SegmentRun, 'segment' | 'stream' | 'code' | 'counters'> {
  runs: number;
  inputRows: number;
  outputRows: number;
  readonly slices: Map<string, SliceProfile>;
}

/** What the nodes said of one segment. */
export interface SegmentReports extends ReportedSegment {
  readonly code: CompiledSegment;
  readonly stream: number;
  /** When the nodes were sent its task. */
  readonly sentAt: number;
}

/** What one run of a plan did. Reports are added up only when someone reads the sums. */
export class Profile {
  readonly streams: StreamRun[] = [];
  /** What ended this run, if the plan then ran again. */
  fault: string | undefined;
  /** Of the leader's own sink, if that has begun. */
  sent: Counters | undefined;
  /** For each stream that the nodes have yet to report on. They do so even after a cancel. */
  readonly expected = new Set<Promise<unknown>>();
  private readonly steps = new StepCounts();
  /** By where a segment starts, and then by where it ends. */
  private readonly bySource = new Map<Step, Map<Sink | undefined, SegmentRuns>>();
  private readonly ranSegments: SegmentRuns[] = [];
  private readonly totals = { segmentsCompiled: 0, segmentsReused: 0, generateMs: 0, compileMs: 0 };
  private readonly waiting: (SegmentReports | SegmentRun)[] = [];
  private failure: { readonly error: unknown } | undefined;

  statistics(): QueryStatistics {
    return { ...this.totals };
  }

  beginStream(): void {
    this.streams.push({ start: performance.now(), reruns: 0 });
  }

  endStream(): void {
    const stream = this.streams.at(-1);
    if (stream) stream.end ??= performance.now();
  }

  get stream(): StreamRun {
    return this.streams[this.streams.length - 1];
  }

  count(step: Step | undefined, counters: Counters): void {
    if (PROFILING) this.steps.count(step, counters);
  }

  compiled({ segments, generateMs, compileMs }: CompiledStream): void {
    const compiled = segments.filter((segment) => segment.origin === 'compiled').length;
    this.totals.segmentsCompiled += compiled;
    this.totals.segmentsReused += segments.length - compiled;
    this.totals.generateMs += generateMs;
    this.totals.compileMs += compileMs;
  }

  expect(reported: Promise<void>): void {
    const forget = () => this.expected.delete(settled);
    const settled: Promise<unknown> = reported.then(forget, forget);
    this.expected.add(settled);
  }

  ran(segment: SegmentReports | SegmentRun): void {
    if (PROFILING && this.waiting.push(segment) >= MAX_WAITING) this.addUp();
  }

  countersOf(step: Step): Counters | undefined {
    return this.summed().steps.counters.get(step);
  }

  /** What each node's scan gave, or an exchange brought to its buckets' nodes or spread instead. */
  rowsByNode(step: Step): readonly number[] | undefined {
    return this.summed().steps.rowsByNode.get(step);
  }

  segments(): readonly SegmentRuns[] {
    return this.summed().ranSegments;
  }

  /** Those of the plan that the nodes have filled, in order. A stage's is not one. */
  saves(): Save[] {
    const segments = this.segments().flatMap(({ segment }) => ('source' in segment ? segment : []));
    const staged = new Set(segments.map(({ stage }) => stage?.read.save));
    return segments.flatMap(({ sink }) => (sink?.kind === 'save' && !staged.has(sink) ? sink : []));
  }

  private summed(): this {
    this.addUp();
    if (this.failure) throw this.failure.error;
    return this;
  }

  /** A failure here is for the profile's reader to meet, and never for the query. */
  private addUp(): void {
    try {
      for (const each of this.waiting.splice(0)) {
        if ('prepared' in each) this.steps.add(each);
        this.addRun('prepared' in each ? runOf(each) : each);
      }
    } catch (error) {
      this.failure = { error };
    }
  }

  private addRun(run: SegmentRun): void {
    const total = this.runsOf(run);
    total.runs++;
    total.inputRows += run.inputRows;
    total.outputRows += run.outputRows;
    addCounters(total.counters, run.counters);
    for (const slice of run.slices) {
      const key = `${slice.node} ${slice.slice}`;
      const before = total.slices.get(key);
      total.slices.set(key, before ? joined(before, slice) : slice);
    }
  }

  private runsOf({ segment, stream, code }: SegmentRun): SegmentRuns {
    const { source, sink } =
      'source' in segment ? segment : { source: segment[0], sink: undefined };
    const start = source.kind === 'tableRows' ? source.join : source;
    const bySink = this.bySource.get(start) ?? new Map<Sink | undefined, SegmentRuns>();
    this.bySource.set(start, bySink);
    const known = bySink.get(sink);
    if (known) return known;
    const none = { runs: 0, inputRows: 0, outputRows: 0, counters: {}, slices: new Map() };
    const total = { segment, stream, code, ...none };
    bySink.set(sink, total);
    this.ranSegments.push(total);
    return total;
  }
}

/** The nodes count time from when they got the task, which is taken to be when it was sent. */
function runOf({ prepared, code, stream, sentAt, reports }: SegmentReports): SegmentRun {
  const counters = {};
  const slices: SliceProfile[] = [];
  let [inputRows, outputRows] = [0, 0];
  for (const [node, report] of reports.entries()) {
    if (!report) continue;
    const read = report.source.RowsRead ?? 0;
    inputRows += read;
    outputRows += report.steps.at(-1)?.RowsProduced ?? report.windows.at(-1)?.RowsProduced ?? read;
    addCounters(counters, report.counters);
    for (const { slice, startMs, endMs, activeMs, rows } of report.slices) {
      slices.push({
        node,
        slice,
        startMs: sentAt + startMs,
        endMs: sentAt + endMs,
        activeMs,
        rows,
      });
    }
  }
  return { segment: prepared.segment, stream, code, inputRows, outputRows, counters, slices };
}

function joined(earlier: SliceProfile, { endMs, activeMs, rows }: SliceProfile): SliceProfile {
  return { ...earlier, endMs, activeMs: earlier.activeMs + activeMs, rows: earlier.rows + rows };
}
