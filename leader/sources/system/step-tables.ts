// Views of profiles. Steps that are fused share their segment's time, so that is what they show.

import { FUNNEL } from '../../../shared/task/counter-names.ts';
import { scannedBytes } from '../../../shared/task/stream-report.ts';
import { BIGINT, DOUBLE, INTEGER, TIMESTAMP, VARCHAR } from '../../../shared/types/sql-type.ts';
import type {
  PlanProfile,
  QueryProfile,
  SegmentProfile,
  StepProfile,
} from '../../profile/document.ts';
import { micros, type Profiled, profileTable, QUERY, USERID, userId } from './profile-table.ts';
import { always, type SystemColumn } from './system-table.ts';

interface InPlan {
  readonly plan: PlanProfile;
  /** From 1. */
  readonly sequence: number;
}

interface PlacedStep extends InPlan {
  readonly step: StepProfile;
  /** The first that ran it: an exchange's sender. */
  readonly segment?: SegmentProfile;
}

function steps({ plans }: QueryProfile): PlacedStep[] {
  return plans.flatMap((plan, at) => {
    const places = plan.segments.flatMap((each) => each.steps.map((id) => [id, each] as const));
    const segmentOf = new Map(places.reverse());
    return plan.steps.map((step) => ({
      plan,
      sequence: at + 1,
      step,
      segment: segmentOf.get(step.id),
    }));
  });
}

function segments({ plans }: QueryProfile) {
  return plans.flatMap((plan, at) =>
    plan.segments.map((segment) => ({ plan, sequence: at + 1, segment })),
  );
}

function slices(profile: QueryProfile) {
  return segments(profile).flatMap((it) => {
    const steps = it.plan.steps.filter(({ id }) => it.segment.steps.includes(id));
    return it.segment.slices.map((slice) => ({ ...it, steps, slice }));
  });
}

const SEQUENCE: SystemColumn<Profiled<InPlan>> = [
  'child_query_sequence',
  INTEGER,
  ({ item }) => item.sequence,
];

const flag = (isSo: boolean) => (isSo ? 't' : 'f');
const moment = ({ startedAt }: QueryProfile, ms: number | undefined) =>
  ms === undefined ? undefined : micros(startedAt + ms);

/** From its first slice's start to its last one's end. */
function spanOf({ segment }: PlacedStep): { startMs?: number; endMs?: number; ms?: number } {
  if (!segment?.slices.length) return {};
  const startMs = Math.min(...segment.slices.map((slice) => slice.startMs));
  const endMs = Math.max(...segment.slices.map((slice) => slice.endMs));
  return { startMs, endMs, ms: endMs - startMs };
}

const SKIPPING_STAGES = FUNNEL.slice(0, FUNNEL.indexOf('RowsDelFiltered'));

function skipsRows({ counters }: StepProfile): boolean {
  return SKIPPING_STAGES.some((stage) => counters[stage] > 0);
}

function inputRows({ plan, step }: PlacedStep): number | undefined {
  if (step.scan) return step.counters.RawRowsRead;
  const counts = plan.steps.flatMap(({ id, actualRows }) =>
    step.inputs.includes(id) ? (actualRows ?? []) : [],
  );
  return counts.length > 0 ? counts.reduce((sum, rows) => sum + rows) : undefined;
}

const inputBytes = ({ scan, counters }: StepProfile) =>
  scan ? scannedBytes(counters) : counters.BytesReceived;
const outputBytes = ({ exchange, counters }: StepProfile) =>
  exchange?.bytes ?? counters.BytesWritten ?? counters.BytesSent;

function alertsOf({ profile, item }: Profiled<PlacedStep>): string | undefined {
  const kinds = profile.advice.filter(({ step }) => step === item.step.id).map(({ kind }) => kind);
  return kinds.join(', ') || undefined;
}

const SYS_QUERY_DETAIL = profileTable('sys_query_detail', 'query_id', steps, [
  ['user_id', INTEGER, userId],
  ['query_id', BIGINT, ({ summary }) => summary.id],
  SEQUENCE,
  ['stream_id', INTEGER, ({ item }) => item.segment?.stream],
  ['segment_id', INTEGER, ({ item }) => item.segment?.id],
  ['step_id', INTEGER, ({ item }) => item.step.id],
  ['step_name', VARCHAR, ({ item }) => item.step.kind],
  ...always(VARCHAR, 'step', 'metrics_level'),
  ['table_name', VARCHAR, ({ item }) => item.step.scan?.source],
  ['is_rrscan', VARCHAR, ({ item }) => flag(skipsRows(item.step))],
  ['start_time', TIMESTAMP, ({ profile, item }) => moment(profile, spanOf(item).startMs)],
  ['end_time', TIMESTAMP, ({ profile, item }) => moment(profile, spanOf(item).endMs)],
  ['duration', BIGINT, ({ item }) => micros(spanOf(item).ms)],
  ['alert', VARCHAR, alertsOf],
  ['input_bytes', BIGINT, ({ item }) => inputBytes(item.step)],
  ['input_rows', BIGINT, ({ item }) => inputRows(item)],
  ['output_bytes', BIGINT, ({ item }) => outputBytes(item.step)],
  ['output_rows', BIGINT, ({ item }) => item.step.actualRows],
  ['estimated_rows', DOUBLE, ({ item }) => item.step.estimatedRows],
  ['spilled_bytes', BIGINT, ({ item }) => item.step.counters.SpilledBytes ?? 0],
  ['label', VARCHAR, ({ item }) => item.step.label],
  ['counters', VARCHAR, ({ item }) => JSON.stringify(item.step.counters)],
]);

function meanMs({ segment }: PlacedStep): number | undefined {
  return segment?.sliceCount ? segment.activeMs / segment.sliceCount : undefined;
}

const bytesOf = (step: StepProfile) => outputBytes(step) ?? inputBytes(step);
const hasSpilled = ({ counters }: StepProfile) => counters.SpilledBytes > 0;

function perSecond(count: number | undefined, { segment }: PlacedStep): number | undefined {
  const ms = segment?.maxSliceMs;
  return ms && count !== undefined ? (count * 1000) / ms : undefined;
}

const SVL_QUERY_SUMMARY = profileTable('svl_query_summary', 'query', steps, [
  USERID,
  QUERY,
  ['stm', INTEGER, ({ item }) => item.segment?.stream],
  ['seg', INTEGER, ({ item }) => item.segment?.id],
  ['step', INTEGER, ({ item }) => item.step.id],
  ['maxtime', BIGINT, ({ item }) => micros(item.segment?.maxSliceMs)],
  ['avgtime', BIGINT, ({ item }) => micros(meanMs(item))],
  ['rows', BIGINT, ({ item }) => item.step.actualRows],
  ['bytes', BIGINT, ({ item }) => bytesOf(item.step)],
  ['rate_row', DOUBLE, ({ item }) => perSecond(item.step.actualRows, item)],
  ['rate_byte', DOUBLE, ({ item }) => perSecond(bytesOf(item.step), item)],
  ['label', VARCHAR, ({ item }) => item.step.label],
  ['is_diskbased', VARCHAR, ({ item }) => flag(hasSpilled(item.step))],
  ['workmem', BIGINT, ({ item }) => item.plan.memory?.grantBytes],
  ['is_rrscan', VARCHAR, ({ item }) => flag(skipsRows(item.step))],
  ['rows_pre_filter', BIGINT, ({ item }) => item.step.counters.RawRowsRead],
  SEQUENCE,
]);

/** As `stv_slices` numbers them. The leader's is -1. */
function sliceNumber({ plan, slice: { node, slice } }: ReturnType<typeof slices>[number]): number {
  return node < 0 ? -1 : plan.nodes.slice(0, node).reduce((sum, it) => sum + it.slices, slice);
}

const SVL_QUERY_REPORT = profileTable('svl_query_report', 'query', slices, [
  USERID,
  QUERY,
  ['slice', INTEGER, ({ item }) => sliceNumber(item)],
  ['segment', INTEGER, ({ item }) => item.segment.id],
  ['step', INTEGER, ({ item }) => item.segment.steps.at(0)],
  ['start_time', TIMESTAMP, ({ profile, item }) => moment(profile, item.slice.startMs)],
  ['end_time', TIMESTAMP, ({ profile, item }) => moment(profile, item.slice.endMs)],
  ['elapsed_time', BIGINT, ({ item }) => micros(item.slice.endMs - item.slice.startMs)],
  ['rows', BIGINT, ({ item }) => item.slice.rows],
  ['label', VARCHAR, ({ item }) => item.segment.label],
  ['node', INTEGER, ({ item }) => item.slice.node],
  ['active_time', BIGINT, ({ item }) => micros(item.slice.activeMs)],
  ['is_diskbased', VARCHAR, ({ item }) => flag(item.steps.some(hasSpilled))],
  ['workmem', BIGINT, ({ item }) => item.plan.memory?.grantBytes],
  ['is_rrscan', VARCHAR, ({ item }) => flag(item.steps.some(skipsRows))],
  ...always(BIGINT, null, 'bytes rows_pre_filter'),
  SEQUENCE,
]);

/** A stream begins by compiling its segments, all at once. */
function compiling({ profile, item }: Profiled<ReturnType<typeof segments>[number]>, afterMs = 0) {
  const stream = item.plan.streams.find(({ id }) => id === item.segment.stream);
  return moment(profile, stream && stream.startMs + afterMs);
}

const SVL_COMPILE = profileTable('svl_compile', 'query', segments, [
  USERID,
  ...always(BIGINT, null, 'xid'),
  ['pid', INTEGER, ({ summary }) => summary.session],
  QUERY,
  ['segment', INTEGER, ({ item }) => item.segment.id],
  ['locus', INTEGER, ({ item }) => (item.segment.site === 'nodes' ? 1 : 2)],
  ['starttime', TIMESTAMP, (it) => compiling(it)],
  ['endtime', TIMESTAMP, (it) => compiling(it, it.item.segment.compileMs)],
  ['compile', INTEGER, ({ item }) => Number(item.segment.codeOrigin === 'compiled')],
  ['origin', VARCHAR, ({ item }) => item.segment.codeOrigin],
  ['code_key', VARCHAR, ({ item }) => item.segment.codeKey],
  ['label', VARCHAR, ({ item }) => item.segment.label],
  SEQUENCE,
]);

const SYS_QUERY_PROFILE = profileTable('sys_query_profile', 'query_id', (profile) => [profile], [
  ['query_id', BIGINT, ({ summary }) => summary.id],
  ['profile', VARCHAR, ({ profile }) => JSON.stringify(profile)],
]);

export const STEP_TABLES = [
  SYS_QUERY_DETAIL,
  SYS_QUERY_PROFILE,
  SVL_QUERY_SUMMARY,
  SVL_QUERY_REPORT,
  SVL_COMPILE,
];
