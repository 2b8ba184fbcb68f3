import type { MemoryBudget } from '../../shared/memory/budget.ts';
import { codedBytes } from '../../shared/runtime/build/code-text.ts';
import type { JoinTable, KeyFilter } from '../../shared/runtime/join-table.ts';
import { addCounters, type Counters, type SliceReport } from '../../shared/task/stream-report.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import type { SliceResult } from './job.ts';

/** A join in passes gives a slice several results, in the order in which they ran. */
export function sliceReports(results: readonly SliceResult[], beganAt: number): SliceReport[] {
  const reports = new Map<number, SliceReport>();
  for (const { slice, times, result } of results) {
    if (times.startedAt === undefined) continue;
    const before = reports.get(slice);
    reports.set(slice, {
      slice,
      startMs: before?.startMs ?? times.startedAt - beganAt,
      endMs: times.endedAt - beganAt,
      activeMs: (before?.activeMs ?? 0) + times.activeMs,
      rows: (before?.rows ?? 0) + (result?.rowsRead ?? 0),
    });
  }
  return [...reports.values()].sort((a, b) => a.slice - b.slice);
}

/** The slices' counters together, for each part of the segment. */
export function sumResults(results: readonly SliceResult[]) {
  const counters: Counters = { Active: 0 };
  const source: Counters = { RowsRead: 0 };
  const sink: Counters = {};
  const steps: Counters[] = [];
  const windows: Counters[] = [];
  for (const { times, result } of results) {
    counters.Active += times.activeMs;
    if (!result) continue;
    const { pausedMs, spillReadMs } = times;
    addCounters(counters, {
      SliceWaitTime: pausedMs.slice,
      CumulativeAllocationBytes: result.memory.takenBytes,
    });
    if (spillReadMs > 0) addCounters(counters, { TotalReadBlockTime: spillReadMs });
    if (result.scan) addCounters(source, { NumScanners: 1, IOWaitTime: pausedMs.input });
    if (pausedMs.output > 0) addCounters(sink, { SendersBlockedTotalTimer: pausedMs.output });
    addCounters(source, { ...result.scan, RowsRead: result.rowsRead });
    addCounters(sink, result.sink.counters);
    for (const [at, step] of result.steps.entries()) steps[at] = addCounters(steps[at] ?? {}, step);
    for (const [at, window] of result.windows.entries())
      windows[at] = addCounters(windows[at] ?? {}, window);
  }
  counters.RowsProduced = (steps.at(-1) ?? windows.at(-1))?.RowsProduced ?? source.RowsRead;
  return { counters, source, windows, steps, sink };
}

/** Ends a node's part of the funnel. `filter` has the counters of the segment's first step. */
export function closeFunnel(scan: Counters, filter: Counters | undefined, isWhole: boolean): void {
  const { RowsVectorPredFiltered: own, RowsPushedCondFiltered: pushed } = scan;
  const isFiltered = own !== undefined || pushed !== undefined;
  scan.RowsReturned = isFiltered && filter ? filter.RowsProduced : scan.RowsRead;
  // The scan has the figure in which no row counts twice.
  delete filter?.RowsPushedCondFiltered;
  if (isWhole) {
    scan.RawRowsRead ??= scan.RowsRead;
    return;
  }
  // Rows that were fetched, or lay in a morsel that was begun, have not been read until judged.
  scan.RawRowsRead = (own ?? 0) + (pushed ?? 0) + scan.RowsReturned;
  scan.RowsRead = Math.min(scan.RowsRead, scan.RawRowsRead);
}

/** What one job held: the tables that it probed, and each slice's peak. */
export function peakOfJob(tables: readonly JoinTable[], results: readonly SliceResult[]): number {
  const shared = tables.reduce((bytes, table) => bytes + bytesHeldBy(table), 0);
  return results.reduce((bytes, { result }) => bytes + (result?.memory.peakBytes ?? 0), shared);
}

function bytesHeldBy({ rows, columns, heads, next, matched }: JoinTable): number {
  const columnBytes = columns.reduce((sum, vector) => {
    const isCoded = vector.class === 'text' && vector.codes;
    return sum + (isCoded ? codedBytes(rows) : batchBytes({ rows, columns: [vector] }));
  }, 0);
  return columnBytes + heads.byteLength + next.byteLength + matched.byteLength;
}

export function budgetCounters(budget: MemoryBudget, grantBytes: number): Counters {
  return {
    MemoryLimit: budget.limitBytes,
    PeakReservation: budget.peakBytes,
    ReservationLimit: grantBytes,
  };
}

export function keyFilterCounters({ direct, hashes, keys }: KeyFilter): Counters {
  const kind = direct ? 'BitmapFilters' : hashes.length > 0 ? 'HashSetFilters' : 'BloomFilters';
  return { [kind]: 1, FilterKeys: keys };
}
