import { counterLines } from './counter-lines.ts';
import type { ProfileCounters as Counters, StepProfile } from './document.ts';
import { scanFunnel } from './figures.ts';

/** Counters that are shown as a part of a whole. */
const FRACTIONS = [
  ['manifests', 'ManifestsRead', 'ManifestsTotal'],
  ['files', 'FilesRead', 'FilesTotal'],
  ['row groups', 'RowGroupsRead', 'RowGroupsTotal'],
] as const;

const SKIPPED_ROWS = new Map([
  ['RowsKeyRangeFiltered', 'sort key'],
  ['RowsStatsFiltered', 'statistics'],
  ['RowsBloomFilterFiltered', 'Bloom filters'],
  ['RowsDictFiltered', 'dictionaries'],
  ['RowsBitmapIndexFiltered', 'bitmap indexes'],
  ['RowsDelFiltered', 'deletes'],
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

/** The plan as a tree, with estimates beside what was counted. */
export function stepLines(steps: readonly StepProfile[], isVerbose = false): string[] {
  const lines: string[] = [];
  const unprinted = new Map(steps.map((step) => [step.id, step]));

  function print(step: StepProfile, depth: number): void {
    unprinted.delete(step.id);
    const isRepeat = step.exchange?.repeats !== undefined;
    const margin = depth === 0 ? '' : `${'   '.repeat(depth - 1)}-> `;
    const id = isVerbose ? `  [step ${step.id}]` : '';
    const isUnread = depth === 0 && step.kind === 'exchange';
    const remark = isRepeat ? ', as above' : isUnread ? ', which the final plan does not read' : '';
    lines.push(`${margin}${step.label}${remark}${rowsNote(step)}${id}`);
    const notes = [
      ...step.details,
      // Every result comes to the leader: only what moves between nodes is worth a note.
      ...counterNotes(
        step.kind === 'gather' ? { ...step.counters, BytesReceived: 0 } : step.counters,
      ),
      ...funnelNote(step),
      ...spreadNote(step, isVerbose),
      ...(isVerbose ? counterLines(step.counters) : tableNotes(step)),
    ];
    for (const line of notes) {
      lines.push(`${' '.repeat(margin.length + 2)}${line}`);
    }
    for (const input of isRepeat ? [] : step.inputs) {
      const below = unprinted.get(input);
      if (below) print(below, depth + 1);
    }
  }

  for (const root of unprinted.values()) print(root, 0);
  return lines;
}

/** The exchange that a join builds from has no estimate, and the rows of the step below it. */
function rowsNote({ kind, estimatedRows, actualRows }: StepProfile): string {
  if (kind === 'exchange' && estimatedRows === undefined) return '';
  const figures = [
    ...(estimatedRows === undefined ? [] : [`rows=${estimatedRows}`]),
    ...(actualRows === undefined ? [] : [`actual rows=${actualRows}`]),
  ];
  return figures.length > 0 ? `  (${figures.join(', ')})` : '';
}

function funnelNote(step: StepProfile): string[] {
  const funnel = scanFunnel(step);
  const stages = funnel?.stages.filter(({ dropped }) => dropped > 0) ?? [];
  if (!funnel || stages.length === 0) return [];
  const left = stages.map(({ cause, left }) => `${left} after ${cause}`);
  return [`funnel: ${[`${funnel.total} rows`, ...left].join(' > ')}`];
}

function spreadNote({ kind, rowsByNode }: StepProfile, isVerbose: boolean): string[] {
  const isShown = rowsByNode && (isVerbose || kind === 'exchange');
  return isShown ? [`rows by node: ${rowsByNode.join(', ')}`] : [];
}

function counterNotes(counters: Counters): string[] {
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
function tableNotes({ scan, counters }: StepProfile): string[] {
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
