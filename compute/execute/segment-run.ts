import { defined } from '../../shared/errors/assert.ts';
import type { JoinTable, KeyFilter } from '../../shared/runtime/join-table.ts';
import { combineWritten } from '../../shared/task/combine-written.ts';
import { packFilesRead } from '../../shared/task/files-read.ts';
import type { ScanSpec } from '../../shared/task/scan-spec.ts';
import {
  addCounters,
  type Counters,
  type SegmentReport,
  type StreamProgress,
  scannedBytes,
} from '../../shared/task/stream-report.ts';
import type {
  BufferRead,
  PassesSpec,
  SegmentTask,
  SourceSpec,
} from '../../shared/task/stream-task.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import type { Written } from '../../shared/task/write-spec.ts';
import type { ReturnChannel } from '../exchange/return-channel.ts';
import type { JoinKeys } from '../scan/join-keys.ts';
import type { Scan } from '../scan/scan.ts';
import type { Morsel, Progress } from '../slice/protocol.ts';
import { spoolTo } from '../spill/spool.ts';
import { FileUploads } from '../write/file-uploads.ts';
import { cutTail } from './cut-tail.ts';
import type { Job, SliceResult } from './job.ts';
import { shareTaken } from './job-share.ts';
import { JoinPasses } from './join-passes.ts';
import { groupRoom } from './operator-room.ts';
import {
  bucketMorsels,
  fileGroupMorsels,
  numberedMorsels,
  rowMorsels,
  tableRows,
} from './saved-morsels.ts';
import {
  budgetCounters,
  closeFunnel,
  keyFilterCounters,
  peakOfJob,
  sliceReports,
  sumResults,
} from './segment-report.ts';
import type { StreamContext } from './stream-context.ts';
import type { StreamInputs } from './stream-inputs.ts';

export interface SegmentSetting {
  readonly context: StreamContext;
  readonly inputs: StreamInputs;
  readonly code: string | undefined;
  /** For a `return` sink. */
  readonly channel: ReturnChannel | undefined;
  readonly onFailure: (error: unknown) => void;
}

/** Made once: an abort without a reason builds a stack trace each time. */
const SCAN_ENDED = new Error('the scan has ended');

/** One segment on one node: it gets its inputs, feeds the slices, and collects what they leave. */
export class SegmentRun {
  private job: Job | undefined;
  private scan: Scan | undefined;
  private readonly reads = new AbortController();
  private isWhole = false;
  private peakBytes = 0;
  private keyFilters: readonly Counters[] = [];
  private filesRead: SegmentReport['filesRead'];
  private badRows: SegmentReport['badRows'];
  private readonly results: SliceResult[] = [];
  /** The batches that the leader has still to take. */
  private unread = 0;
  private onDrained = () => {};
  private readonly sourceCounters: Counters = {};
  private readonly tableCounters: readonly Counters[];
  private readonly uploads: FileUploads | undefined;

  constructor(
    readonly task: SegmentTask,
    private readonly setting: SegmentSetting,
  ) {
    this.tableCounters = task.tables.map(() => ({}));
    if (task.sink.kind === 'write' && task.sink.output.kind !== 'sketch') {
      const { context } = setting;
      const { secrets, confinement } = context.task;
      const access = { secrets, confinement, signal: context.signal, counters: {} };
      this.uploads = new FileUploads(
        task.sink.output.to,
        context.task.query,
        access,
        context.nextFileNumber,
      );
    }
  }

  /** Settles only when no slice runs the segment any more. */
  async run(): Promise<void> {
    const { context, inputs, channel } = this.setting;
    const { task, sourceCounters } = this;
    const { source } = task;
    context.signal.throwIfAborted();
    const inPasses = source.kind === 'buffer' && source.passes;
    const first = inPasses ? 1 : 0;
    const whole = task.tables.slice(first);
    const [tables, joinKeys, morsels] = await Promise.all([
      Promise.all(whole.map((spec, at) => inputs.table(spec, this.tableCounters[first + at]))),
      Promise.all(task.keyFilters.map((spec) => inputs.joinKeys(spec, whole, sourceCounters))),
      source.kind === 'scan' || inPasses ? [] : this.savedMorsels(source),
    ]);
    if (channel?.wantsRows === false) return;
    const filters = joinKeys.map(({ filter }) => filter);
    this.keyFilters = filters.map(keyFilterCounters);
    if (inPasses) return this.runPasses(source.read, inPasses, tables, filters);
    const job = this.startJob(
      tables,
      filters,
      Math.min(context.slices, morsels.length || Infinity),
    );
    const started = startTimer();
    if (source.kind === 'scan') void this.feed(job, source, joinKeys);
    else job.add(morsels, true);
    await this.collect(job, tables);
    this.isWhole = !job.isStopped;
    if (this.scan && source.kind === 'scan') await this.closeScan(this.scan, source.scan, started);
  }

  /** Its sink wants no more rows. */
  stop(): void {
    this.job?.stop();
    this.onDrained();
  }

  async discardFiles(): Promise<void> {
    await this.uploads?.discard();
  }

  progress(): StreamProgress {
    const { job, scan, results, sourceCounters } = this;
    return {
      scanBytes: scannedBytes(sourceCounters) + scannedBytes(scan?.counters() ?? {}),
      share: job ? shareTaken(job, this.task.source) : Math.min(results.length, 1),
    };
  }

  report(): SegmentReport {
    const { task, budget, beganAt } = this.setting.context;
    const { results, isWhole, filesRead, badRows, keyFilters, tableCounters: tables } = this;
    const sums = sumResults(results);
    addCounters(sums.source, this.sourceCounters);
    if (this.task.source.kind === 'scan') closeFunnel(sums.source, sums.steps.at(0), isWhole);
    addCounters(sums.sink, this.uploads?.counters() ?? {});
    addCounters(sums.counters, {
      PeakMemoryUsage: this.peakBytes,
      ...budgetCounters(budget, task.limits.grantBytes),
    });
    return {
      segment: this.task.id,
      slices: sliceReports(results, beganAt),
      ...sums,
      isWhole,
      filesRead,
      badRows,
      keyFilters,
      tables,
      written: this.written(),
    };
  }

  private written(): Written | undefined {
    if (this.task.sink.kind !== 'write') return undefined;
    const parts = this.results.flatMap(({ result }) => result?.sink.written ?? []);
    return { ...combineWritten(parts), files: this.uploads?.files ?? [] };
  }

  /** One job for each part of the first table. `tables` are the others. */
  private async runPasses(
    read: BufferRead,
    spec: PassesSpec,
    tables: readonly JoinTable[],
    filters: readonly KeyFilter[],
  ): Promise<void> {
    const { context, inputs, channel } = this.setting;
    const [[first], [counters]] = [this.task.tables, this.tableCounters];
    const [build, probe] = await Promise.all([
      inputs.joinSide(first.read, counters),
      inputs.joinSide(read, this.sourceCounters),
    ]);
    for await (const pass of new JoinPasses(first, spec, context, counters).of(build, probe)) {
      // Each job may run ahead of a slow client by a few batches, and there may be many jobs.
      if (this.unread > 0 && channel?.wantsRows) {
        await new Promise<void>((resolve) => {
          this.onDrained = resolve;
        });
      }
      if (channel?.wantsRows === false) return;
      const job = this.startJob([pass.table, ...tables], filters, context.slices);
      job.add(pass.morsels, true);
      await this.collect(job, [pass.table, ...tables]);
      context.signal.throwIfAborted();
    }
    this.isWhole = true;
    if (spec.ownsSource) context.buffer(read.buffer).release();
  }

  private async collect(job: Job, tables: readonly JoinTable[]): Promise<void> {
    const results = await job.ended;
    this.job = undefined;
    this.results.push(...results);
    this.peakBytes = Math.max(this.peakBytes, peakOfJob(tables, results));
    this.deliver(results);
    await this.uploads?.settled();
  }

  private async savedMorsels(source: Exclude<SourceSpec, { kind: 'scan' }>): Promise<Morsel[]> {
    const { context, inputs } = this.setting;
    const { placement: place } = context;
    const { sourceCounters: counters } = this;
    if (source.kind === 'table') {
      return rowMorsels(tableRows(await inputs.table(source.table, counters)), place);
    }
    const rows = await inputs.rows(source.read, counters);
    const { sink } = this.task;
    if (sink.kind === 'write' && sink.groups) return fileGroupMorsels(rows, sink.groups, place);
    const firsts = source.ordinals?.map((byNode) => byNode[place.self]);
    if (firsts) return numberedMorsels(rows, firsts, place);
    if (!source.wholeBuckets) return rowMorsels(rows, place);
    const parts = source.windows ? [rows] : await inputs.wholeGroups(source.read, counters);
    return bucketMorsels(parts, place);
  }

  private startJob(
    tables: readonly JoinTable[],
    keyFilters: readonly KeyFilter[],
    slices: number,
  ): Job {
    const { context, code, channel, onFailure } = this.setting;
    const { codeHash, constants, source, sink } = this.task;
    const { scratchOwner } = context;
    const sinkMemory = sink.kind === 'save' ? context.buffer(sink.buffer).memory : channel?.memory;
    const scan = source.kind === 'scan' ? source.scan : undefined;
    this.job = context.startJob({
      work: {
        kind: 'segment',
        position: context.task.segments.indexOf(this.task),
        codeHash,
        constants,
        scan: scan && { format: scan.format, columns: scan.columns },
        top: source.kind === 'scan' ? source.hints.top : undefined,
        windows: source.kind === 'buffer' ? source.windows : undefined,
        room: groupRoom(context),
        tables,
        keyFilters,
        sink,
        slices,
        scratchOwner,
        sinkOwner: sinkMemory?.owner ?? scratchOwner,
      },
      code: defined(code, 'code for a segment'),
      onProgress: (progress) => this.onProgress(progress),
      onFailure,
    });
    return this.job;
  }

  /** Nothing waits for this: a stopped job ends although the scan may be in the middle of a read. */
  private async feed(
    job: Job,
    source: Extract<SourceSpec, { kind: 'scan' }>,
    joinKeys: readonly JoinKeys[],
  ): Promise<void> {
    const { node, task, budget, slices, scratchOwner } = this.setting.context;
    const { threads } = task.limits;
    try {
      const started = startTimer();
      const scan = node.scanner.open({
        spec: source.scan,
        keyed: source.keyed.map(({ column, filter }) => ({ column, keys: joinKeys[filter] })),
        hints: source.hints,
        ...task.settings,
        access: {
          secrets: task.secrets,
          confinement: task.confinement,
          signal: this.reads.signal,
          counters: this.sourceCounters,
          threads,
          spool: spoolTo(node.spill.of(scratchOwner)),
        },
        slices,
        threads,
        budget,
        scans: task.segments.filter((segment) => segment.source.kind === 'scan').length,
      });
      this.scan = scan;
      addTime(this.sourceCounters, 'ReaderInitTime', started);
      for (let sealed = false; !sealed && !job.isStopped; ) {
        const asked = startTimer();
        const ready = await scan.next();
        // Slices count their own waits, but none is engaged before there is a morsel.
        if (job.morsels.length === 0) addTime(this.sourceCounters, 'IOWaitTime', asked);
        sealed = ready === undefined || scan.isDrained === true;
        const morsels = ready && sealed && source.mayCut ? cutTail(ready, slices) : (ready ?? []);
        job.add(
          morsels.map((morsel) => ({ kind: 'scan', scan: morsel })),
          sealed,
        );
      }
    } catch (error) {
      if (!job.isStopped) job.fail(error);
    }
  }

  private async closeScan(scan: Scan, { splits }: ScanSpec, started: number): Promise<void> {
    this.reads.abort(SCAN_ENDED);
    await scan.close();
    addCounters(this.sourceCounters, scan.counters());
    addTime(this.sourceCounters, 'ScanWallTime', started);
    this.filesRead = scan.filesRead && packFilesRead(splits, scan.filesRead);
    this.badRows = scan.badRows?.();
    this.scan = undefined;
  }

  private onProgress(progress: Progress): void {
    const job = defined(this.job, 'job that makes progress');
    if (progress.kind === 'rows') {
      const { batch, name, bytes } = progress;
      const onTaken = () => {
        job.removeOutput(bytes);
        if (--this.unread === 0) this.onDrained();
      };
      this.unread++;
      this.setting.channel?.push({ batch, morsel: name, onTaken });
    } else if (progress.kind === 'file') {
      const stored = defined(this.uploads, 'uploads of a write').add(progress);
      stored.then(() => job.removeOutput(progress.weight), this.setting.onFailure);
    } else {
      const morsel = job.morsels[progress.morsel];
      if (morsel.kind === 'scan') this.scan?.done(morsel.scan, progress.receipt);
    }
  }

  private deliver(results: readonly SliceResult[]): void {
    const { context, channel } = this.setting;
    const { sink } = this.task;
    for (const { result } of results) {
      if (sink.kind === 'save') context.buffer(sink.buffer).add(result?.sink.chunks ?? []);
      else channel?.addRuns(result?.sink.runs ?? []);
    }
  }
}
