import { SHARE_SHORTFALL } from '../../shared/formats/parquet/scan-spec.ts';
import { FUNNEL } from '../../shared/task/counter-names.ts';
import { countUnread } from '../../shared/task/files-read.ts';
import { addCounters, type Counters, type SegmentReport } from '../../shared/task/stream-report.ts';
import type { SegmentTask } from '../../shared/task/stream-task.ts';
import type { ScanNode } from '../distribute/physical-plan.ts';

/** One run of a scan: the leader's pruning, and each node's task and report. */
export function countScan(
  scan: ScanNode,
  pruning: Counters,
  tasks: readonly Pick<SegmentTask, 'source'>[],
  reports: readonly (SegmentReport | undefined)[],
): Counters {
  // A node's are the many, and a copy costs less than adding them up.
  const [first, ...others] = reports;
  const counters = addCounters({ ...first?.source }, pruning);
  for (const report of others) addCounters(counters, report?.source ?? {});
  const shortfall = counters[SHARE_SHORTFALL] ?? 0;
  delete counters[SHARE_SHORTFALL];
  counters.ColumnsRead = scan.columns.length;
  counters.ColumnsTotal = scan.source.columns.length;
  if (scan.filters.every(({ kind }) => kind === 'keyFilter') && !counters.RowsVectorPredFiltered)
    delete counters.RowsVectorPredFiltered;
  if ('FilesRead' in counters) counters.FilesRead -= unreadFiles(tasks, reports);
  if ('NumSegmentTotal' in counters || 'RowGroupsRead' in counters)
    counters.RowGroupsRead = (counters.NumSegmentTotal ?? 0) - (counters.NumSegmentFiltered ?? 0);
  // Nobody knows the rows of a text file before it is read.
  counters.RowsTotal ??= counters.RawRowsRead ?? 0;

  if (!reports.every((report) => report?.isWhole)) {
    const stages = [...FUNNEL, 'RowsReturned'];
    const left = stages.reduce((rows, name) => rows - (counters[name] ?? 0), counters.RowsTotal);
    if (left > 0) counters.RowsNotReached = left;
  } else if (shortfall !== 0) {
    const { RowsKeyRangeFiltered: byKey = 0, RowsStatsFiltered: byZones = 0 } = counters;
    counters[byKey > byZones ? 'RowsKeyRangeFiltered' : 'RowsStatsFiltered'] += shortfall;
  }
  return counters;
}

function unreadFiles(
  tasks: readonly Pick<SegmentTask, 'source'>[],
  reports: readonly (SegmentReport | undefined)[],
): number {
  return countUnread(
    tasks.map(({ source }, node) => ({
      splits: source.kind === 'scan' ? source.scan.splits : [],
      bits: reports[node]?.filesRead,
    })),
  );
}
