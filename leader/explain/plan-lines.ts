import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import {
  originOf,
  type PhysicalPlan,
  pipedInputs,
  type Save,
} from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import { planScan } from '../schedule/prepare-segments.ts';
import type { Profile } from '../schedule/profile.ts';
import { describeStep, type NameOf } from './describe-step.ts';

type Step = PhysicalPlan | Sink;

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
  ['RowsVectorPredFiltered', 'filter columns'],
]);

/** The stages that RowsConditionsFiltered sums up. */
const INDEX_STAGES = [
  'RowsKeyRangeFiltered',
  'RowsStatsFiltered',
  'RowsBloomFilterFiltered',
  'RowsDictFiltered',
  'RowsBitmapIndexFiltered',
];

const SHOWN = new Map([
  ['BuildRows', 'built rows'],
  ['SpilledBytes', 'bytes spilled'],
  ['JoinPasses', 'passes'],
  ['JoinBlocks', 'blocks'],
  ['PartitionsSplit', 'buckets split'],
  ['Rounds', 'rounds'],
  ['BytesRead', 'bytes read'],
  ['ReadRequests', 'requests'],
  ['ReadRetries', 'retries'],
  ['BytesReceived', 'bytes received'],
  ['FilesWritten', 'files written'],
  ['BytesWritten', 'bytes written'],
]);

/** The plan as a tree, with estimates; with `actual`, each step's counters beside them. */
export function planLines(
  root: PhysicalPlan,
  nameOf: NameOf,
  actual?: Pick<Profile, 'counters' | 'rowsByNode'>,
): string[] {
  const lines: string[] = [];
  const printed = new Set<Save>();

  function print(step: Step, depth: number): void {
    // A projection that only renames columns does no work.
    if (step.kind === 'project' && step.items.every((item) => item.expr.kind === 'column')) {
      print(step.input, depth);
      return;
    }
    if (step.kind === 'writes') {
      for (const sink of step.sinks) print(sink, depth);
      return;
    }
    const save = step.kind === 'read' ? step.save : step.kind === 'save' ? step : undefined;
    const repeated = save !== undefined && printed.has(originOf(save));
    if (save) printed.add(originOf(save));
    const { title, details } = describeStep(step, nameOf);
    const counters = actual
      ? actual.counters.get(step.kind === 'save' && !repeated ? originOf(step) : step)
      : step.kind === 'scan'
        ? planScan(step).counters
        : undefined;
    const margin = depth === 0 ? '' : `${'   '.repeat(depth - 1)}-> `;
    lines.push(`${margin}${title}${repeated ? ', as above' : ''}${rowsNote(step, counters)}`);
    const byNode = actual?.rowsByNode.get(step);
    const spread = byNode ? [`rows by node: ${byNode.join(', ')}`] : [];
    // A read stands for its save too, which has no line of its own.
    const ofSave =
      step.kind === 'read' && !repeated ? actual?.counters.get(originOf(step.save)) : undefined;
    const shown = addCounters({ SpilledBytes: ofSave?.SpilledBytes ?? 0 }, counters ?? {});
    for (const line of [...details, ...counterNotes(shown), ...spread]) {
      lines.push(`${' '.repeat(margin.length + 2)}${line}`);
    }
    if (!repeated) for (const input of inputsOf(step)) print(input, depth + 1);
  }

  print(root, 0);
  return lines;
}

function inputsOf(step: Step): readonly Step[] {
  if (step.kind === 'save' || step.kind === 'write') return [step.input];
  if (step.kind === 'read') return [step.save.input];
  return step.kind === 'join' ? [step.input, step.build] : pipedInputs(step);
}

function rowsNote(step: Step, counters: Counters | undefined): string {
  if (step.kind === 'save') return '';
  if (step.kind === 'write') return counters ? `  (actual rows=${counters.NumSentRows ?? 0})` : '';
  const estimate = `rows=${Math.round(step.rows)}`;
  const produced = counters?.RowsProduced;
  return produced === undefined ? `  (${estimate})` : `  (${estimate}, actual rows=${produced})`;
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
    ...tableNotes(counters),
  ];
}

/** Each node decides this for itself, from the keys that it is about to build. */
function directNote({ DirectTables: nodes, DirectSlots: span }: Counters): string[] {
  if (!nodes) return [];
  const where = nodes === 1 ? '' : ` on ${nodes} nodes`;
  return [`indexed directly${where}: the keys span ${Math.round(span / nodes)} values`];
}

/** A scan of a table also gives its counters by the names that other warehouses use. */
function tableNotes(counters: Counters): string[] {
  if (!('RowsKeyRangeFiltered' in counters && 'RowsRead' in counters)) return [];
  const { TabletCount, RawRowsRead, RowsDelFiltered, BitmapIndexFilterTimer: bitmapMs } = counters;
  const stages = INDEX_STAGES.map((name) => [name, counters[name] ?? 0] as const);
  const RowsConditionsFiltered = stages.reduce((sum, [, rows]) => sum + rows, 0);
  const totals = { RowsConditionsFiltered, RowsDelFiltered, RawRowsRead, TabletCount };
  const notes = [...stages, ...Object.entries(totals)]
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${name}: ${count}`);
  if ('RowsBitmapIndexFiltered' in counters) {
    notes.push(`BitmapIndexFilterTimer: ${(bitmapMs ?? 0).toFixed(3)} ms`);
  }
  return notes.length > 0 ? [notes.join(', ')] : [];
}

/** Of the column chunks that were read. */
function pagesNote({ TotalPagesNum: decoded, SkippedPagesNum: skipped = 0 }: Counters): string[] {
  return decoded > 0 ? [`pages: ${decoded}/${decoded + skipped}`] : [];
}
