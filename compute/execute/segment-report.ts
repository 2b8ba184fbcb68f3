import type { SliceReport } from '../../shared/task/stream-report.ts';
import type { SliceResult } from './job.ts';

/** A join in passes gives a slice several results, in the order in which they ran. */
export function sliceReports(results: readonly SliceResult[], receivedAt: number): SliceReport[] {
  const reports = new Map<number, SliceReport>();
  for (const { slice, times, result } of results) {
    if (times.startedAt === undefined) continue;
    const before = reports.get(slice);
    reports.set(slice, {
      slice,
      startMs: before?.startMs ?? times.startedAt - receivedAt,
      endMs: times.endedAt - receivedAt,
      activeMs: (before?.activeMs ?? 0) + times.activeMs,
      rows: (before?.rows ?? 0) + (result?.rowsRead ?? 0),
    });
  }
  return [...reports.values()].sort((a, b) => a.slice - b.slice);
}
