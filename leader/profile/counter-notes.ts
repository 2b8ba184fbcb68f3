// What EXPLAIN ANALYZE says of a step's counters in words. VERBOSE lists them all, by counter-lines.ts.

import { FUNNEL } from '../../shared/task/counter-names.ts';
import type { ProfileCounters as Counters, StepProfile } from './document.ts';
import { CAUSES } from './figures.ts';

/** Counters that are shown as a part of a whole. */
const FRACTIONS = [
  ['manifests', 'ManifestsRead', 'ManifestsTotal'],
  ['files', 'FilesRead', 'FilesTotal'],
  ['row groups', 'RowGroupsRead', 'RowGroupsTotal'],
] as const;

const SKIPPED_ROWS = new Map([
  ...FUNNEL.slice(0, FUNNEL.indexOf('RowsNotReached')).map((name) => [name, CAUSES[name]] as const),
  ['RowsLazySkipped', 'filter columns'],
]);

const TABLE_COUNTERS = [
  'RowsKeyRangeFiltered',
  'RowsStatsFiltered',
  'RowsBloomFilterFiltered',
  'RowsDictFiltered',
  'RowsBitmapIndexFiltered',
  'RowsConditionsFiltered',
  'RowsDelFiltered',
  'RawRowsRead',
  'TabletCount',
];

const SHOWN = new Map([
  ['BuildRows', 'built rows'],
  ['SpilledBytes', 'bytes spilled'],
  ['JoinPasses', 'passes'],
  ['JoinBlocks', 'blocks'],
  ['PartitionsSplit', 'buckets split'],
  ['Rounds', 'rounds'],
  ['KeysSent', 'keys sent'],
  ['RowsFetched', 'rows fetched'],
  ['BytesRead', 'bytes read'],
  ['ReadRequests', 'requests'],
  ['ReadRetries', 'retries'],
  ['BytesReceived', 'bytes received'],
  ['FilesWritten', 'files written'],
  ['BytesWritten', 'bytes written'],
  ['RemoteBytesSent', 'bytes sent'],
  ['RemoteInserts', 'statements'],
]);

export function counterNotes(counters: Counters): string[] {
  const notes = [
    ...FRACTIONS.filter(([, , whole]) => whole in counters).map(
      ([label, part, whole]) => `${label}: ${counters[part] ?? 0}/${counters[whole]}`,
    ),
    ...pagesNote(counters),
    ...[...SHOWN]
      .filter(([name]) => counters[name] > 0)
      .map(([name, label]) => `${label}: ${counters[name]}`),
  ];
  const skipped = [...SKIPPED_ROWS]
    .filter(([name]) => counters[name] > 0)
    .map(([name, cause]) => `${counters[name]} by ${cause}`);
  return [
    ...(notes.length > 0 ? [notes.join(', ')] : []),
    ...(skipped.length > 0 ? [`rows skipped: ${skipped.join(', ')}`] : []),
    ...directNote(counters),
    ...(counters.RankedTables ? ['indexed by rank: the keys are sparse'] : []),
  ];
}

/** Each node decides this for itself, from the keys that it is about to build. */
function directNote({ DirectTables: nodes, DirectSlots: span }: Counters): string[] {
  if (!nodes) return [];
  const where = nodes === 1 ? '' : ` on ${nodes} nodes`;
  return [`indexed directly${where}: the keys span ${Math.round(span / nodes)} values`];
}

/** A scan of a table also gives its counters by the names that other warehouses use. */
export function tableNotes({ scan, counters }: StepProfile): string[] {
  const isTable =
    scan?.layout || 'ManifestsTotal' in counters || 'RowsKeyRangeFiltered' in counters;
  if (!isTable || !('RowsRead' in counters)) return [];
  const notes = TABLE_COUNTERS.filter((name) => counters[name] > 0).map(
    (name) => `${name}: ${counters[name]}`,
  );
  if ('RowsBitmapIndexFiltered' in counters) {
    notes.push(`BitmapIndexFilterTimer: ${(counters.BitmapIndexFilterTimer ?? 0).toFixed(3)} ms`);
  }
  return notes.length > 0 ? [notes.join(', ')] : [];
}

/** Of the column chunks that were read. */
function pagesNote({ TotalPagesNum: decoded, SkippedPagesNum: skipped = 0 }: Counters): string[] {
  return decoded > 0 ? [`pages: ${decoded}/${decoded + skipped}`] : [];
}
