import { addCounters, type Counters, type SegmentReport } from '../../shared/task/stream-report.ts';
import type { BufferId, SegmentTask } from '../../shared/task/stream-task.ts';
import { type PhysicalPlan, type Save, unstack } from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import { countScan } from './count-scan.ts';
import type { PreparedSegment } from './prepare-segments.ts';

export type Step = PhysicalPlan | Sink;

/** One run of a segment. The lists are by node, and one that was lost has no report. */
export interface ReportedSegment {
  readonly prepared: PreparedSegment;
  readonly tasks: readonly Pick<SegmentTask, 'source'>[];
  readonly reports: readonly (SegmentReport | undefined)[];
}

/** Gives each step of a plan what the nodes counted for it. */
export class StepCounts {
  readonly counters = new Map<Step, Counters>();
  readonly rowsByNode = new Map<Step, number[]>();
  /** By build side, and then by key. A filter is used no later than its join runs. */
  private readonly keyFilters = new Map<BufferId, Map<number, Counters>>();

  count(step: Step | undefined, counters: Counters): void {
    if (!step) return;
    const total = this.counters.get(step);
    if (total) addCounters(total, counters);
    else this.counters.set(step, { ...counters });
  }

  add(run: ReportedSegment): void {
    const { prepared, tasks, reports } = run;
    const { segment, specializer, pruning } = prepared;
    const from = segment.source.kind === 'tableRows' ? undefined : segment.source;
    const { read: source, windows } =
      from?.kind === 'window' ? unstack(from) : { read: from, windows: [] };
    if (source?.kind === 'scan') this.count(source, countScan(source, pruning, tasks, reports));
    for (const report of reports) {
      if (!report) continue;
      if (source?.kind === 'read') {
        const { RowsRead, ...others } = report.source;
        this.count(source, others);
      }
      this.count(source, { RowsProduced: report.source.RowsRead });
      this.count(segment.sink, report.sink);
      for (const [at, window] of windows.entries())
        this.count(window, report.windows[at] ?? { RowsProduced: 0 });
      // No slice opens a segment that has no morsel.
      for (const [at, step] of specializer.counted.entries())
        this.count(step, report.steps[at] ?? { RowsProduced: 0 });
      for (const [at, table] of report.tables.entries()) this.count(specializer.joins[at], table);
      this.countIdleSteps(prepared, report);
    }
    if (source && (source.kind === 'scan' || isSplit(source.save))) {
      this.countByNode(source, reports, (report) => report.source.RowsRead);
    }
    this.noteKeyFilters(run);
    this.countJoins(run);
  }

  private countJoins({ prepared: { segment, specializer }, reports }: ReportedSegment): void {
    for (const [at, join] of specializer.joins.entries()) {
      const { build } = join;
      if (isSplit(build)) this.countByNode(build, reports, ({ tables }) => tables[at]?.BuildRows);
      const pushed: Counters = {};
      for (const filter of this.keyFilters.get(build.buffer)?.values() ?? []) {
        for (const name in filter) pushed[name] = (pushed[name] ?? 0) + filter[name];
      }
      this.count(join, pushed);
    }
    // A stage is not in the plan, so its join answers for it.
    const staged = segment.stage?.isNew ? this.counters.get(segment.stage.read.save) : undefined;
    if (!staged?.SpilledBytes) return;
    const { SpilledBytes, SpilledRows, BlocksCreated } = staged;
    this.count(segment.stage?.join, { SpilledBytes, SpilledRows, BlocksCreated });
  }

  private noteKeyFilters({ prepared, reports }: ReportedSegment): void {
    for (const [at, { buffer, column }] of prepared.task.keyFilters.entries()) {
      const byKey = this.keyFilters.get(buffer) ?? new Map<number, Counters>();
      const filter = byKey.get(column) ?? {};
      for (const report of reports) addCounters(filter, report?.keyFilters[at] ?? {});
      this.keyFilters.set(buffer, byKey.set(column, filter));
    }
  }

  /** A union, and a projection that needs no code, pass on what the step below them gave. */
  private countIdleSteps({ segment, specializer }: PreparedSegment, report: SegmentReport): void {
    const compiled: readonly (Step | undefined)[] = specializer.counted;
    let below: Step = segment.source.kind === 'tableRows' ? segment.source.join : segment.source;
    let rows = report.windows.at(-1)?.RowsProduced ?? report.source.RowsRead;
    for (const step of [...segment.steps, ...(segment.sink ? [segment.sink] : [])]) {
      rows = report.steps[compiled.lastIndexOf(below)]?.RowsProduced ?? rows;
      for (const union of unionsAbove(below, step.input) ?? [])
        this.count(union, { RowsProduced: rows });
      if (step.kind === 'project' && !compiled.includes(step))
        this.count(step, { RowsProduced: rows });
      below = step;
    }
  }

  private countByNode(
    step: Step,
    reports: ReportedSegment['reports'],
    rowsOf: (report: SegmentReport) => number | undefined,
  ): void {
    if (reports.length < 2) return;
    const before = this.rowsByNode.get(step) ?? [];
    this.rowsByNode.set(
      step,
      reports.map((report, node) => ((report && rowsOf(report)) ?? 0) + (before[node] ?? 0)),
    );
  }
}

function isSplit({ part, within }: Save): boolean {
  return part === 'buckets' || within !== undefined;
}

/** Those on the way from `top` down to one of its arms. Undefined if that is not among them. */
function unionsAbove(arm: Step, top: PhysicalPlan): PhysicalPlan[] | undefined {
  if (top === arm) return [];
  if (top.kind !== 'union') return undefined;
  for (const input of top.inputs) {
    const unions = unionsAbove(arm, input);
    if (unions) return [top, ...unions];
  }
  return undefined;
}
