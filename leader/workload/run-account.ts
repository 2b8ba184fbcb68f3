import { defined } from '../../shared/errors/assert.ts';
import type { QueryLimits } from '../../shared/task/query-limits.ts';
import {
  type StreamProgress,
  type StreamReport,
  scannedBytes,
} from '../../shared/task/stream-report.ts';
import type { ComputeNode } from '../cluster/compute-node.ts';
import type { Grant } from './admission.ts';
import type { QueryEstimate } from './estimate.ts';
import type { RunningStatement } from './running.ts';

/** A grant is this much larger than the estimate, which is as often too low as too high. */
const MARGIN = 1.5;
/** A grant also has room to read ahead by this share of the bytes that a node scans, up to a limit. */
const READ_AHEAD_SHARE = 1 / 16;
const MAX_READ_AHEAD_BYTES = 256e6;
/** Less work than this is done before another slice could take any of it. */
const SECONDS_PER_SLICE = 0.001;
/** An estimate can be far too low, and one slice would then be slow. */
const MIN_SLICES = 2;

/** A query whose rows nobody reads for this long no longer keeps others in the queue. */
const MAX_UNREAD_MS = 5000;
const PROGRESS_MS = 200;

/** The slices that a query uses on each node, if no setting says. */
export function slicesFor(
  { sliceSeconds }: QueryEstimate,
  nodes: readonly Pick<ComputeNode, 'slices'>[],
) {
  const wanted = Math.max(MIN_SLICES, Math.ceil(sliceSeconds / nodes.length / SECONDS_PER_SLICE));
  return Math.min(wanted, Math.max(...nodes.map((node) => node.slices)));
}

/** Hears from one node how one stream is going. */
interface StreamMeter {
  progress(progress: StreamProgress): void;
  report(report: StreamReport): void;
}

/** What one run of a plan is allowed, and what it has used, on its statement's behalf. */
export class RunAccount {
  readonly limits: QueryLimits;
  /** By node. A report tells of the whole query so far. */
  private readonly spilled: number[] = [];

  private constructor(
    private readonly statement: RunningStatement,
    private readonly estimate: QueryEstimate,
    private readonly grant: Grant,
    nodes: readonly ComputeNode[],
  ) {
    const { memoryLimitBytes, threads } = statement.submission;
    const slices = slicesFor(estimate, nodes);
    const isAll = nodes.every((node) => node.slices <= slices);
    this.limits = {
      grantBytes: grant.bytes,
      memoryBytes: memoryLimitBytes === Infinity ? undefined : memoryLimitBytes,
      threads: threads || (isAll ? undefined : slices),
    };
  }

  /** Waits until the query is admitted. */
  static async open(
    running: RunningStatement | undefined,
    estimate: QueryEstimate,
    nodes: readonly ComputeNode[],
  ): Promise<RunAccount> {
    const statement = defined(running, 'statement that runs a plan');
    const { memoryLimitBytes } = statement.submission;
    const readAhead = (estimate.scanBytes / nodes.length) * READ_AHEAD_SHARE;
    const wanted = estimate.peakBytes * MARGIN + Math.min(readAhead, MAX_READ_AHEAD_BYTES);
    const bytes = Math.ceil(Math.min(wanted, memoryLimitBytes));
    return new RunAccount(statement, estimate, await statement.admit(estimate, bytes), nodes);
  }

  get spilledBytes(): number {
    return this.spilled.reduce((sum, bytes) => sum + bytes, 0);
  }

  /**
   * The first node's share is the query's progress. The others only add to its count of bytes, so
   * between them they report as often as it does, unless that count may have to stop the query.
   */
  progressMs(node: number, nodes: number): number {
    const isWatched = node === 0 || this.statement.submission.scanLimitBytes < Infinity;
    return isWatched ? PROGRESS_MS : PROGRESS_MS * (nodes - 1);
  }

  /** `stream` counts the plan's streams, without reruns. */
  meter(stream: number, node: number): StreamMeter {
    const { statement, spilled } = this;
    const { record } = statement;
    let counted = 0;
    const progress = ({ scanBytes, share }: StreamProgress) => {
      statement.addScanned(Math.max(0, scanBytes - counted));
      counted = Math.max(counted, scanBytes);
      if (node === 0) record.progress = Math.max(record.progress, this.shareAt(stream, share));
    };
    const report = (report: StreamReport) => {
      if (report.outcome === 'missed' || !report.segments || !report.memory) return;
      const { segments } = report;
      const { peakBytes, spilledBytes } = report.memory;
      for (const { counters } of segments) record.actual.sliceSeconds += counters.Active / 1000;
      record.actual.peakBytes = Math.max(record.actual.peakBytes, peakBytes);
      record.spilledBytes += spilledBytes - (spilled[node] ?? 0);
      spilled[node] = spilledBytes;
      const scanBytes = segments.reduce((sum, { source }) => sum + scannedBytes(source), 0);
      // A scan_limit that is passed here must not hide why the stream failed.
      if (report.outcome === 'done') progress({ scanBytes, share: 1 });
    };
    return { progress, report };
  }

  /** Gives what to call when the reader is back. The query goes on then, whatever became of its grant. */
  awaitReader(): () => void {
    const timer = setTimeout(() => this.close(), MAX_UNREAD_MS).unref();
    return () => clearTimeout(timer);
  }

  close(): void {
    this.grant.release();
  }

  /** A plan that has adapted may have more streams than its estimate, and is never quite done. */
  private shareAt(stream: number, share: number): number {
    const { streamSeconds, sliceSeconds } = this.estimate;
    const before = streamSeconds.slice(0, stream).reduce((sum, seconds) => sum + seconds, 0);
    return Math.min((before + share * (streamSeconds[stream] ?? 0)) / (sliceSeconds || 1), 0.99);
  }
}
