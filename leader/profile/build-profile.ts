import { advise } from '../advice/advise.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import type { StatementRecord } from '../workload/running.ts';
import { keptLine, MAX_ITEMS, MAX_NODES, Room, rounded } from './bounds.ts';
import { PHASES, type Phase, type PlanProfile, type QueryProfile } from './document.ts';
import { hashOf, type Outline, outlineOf } from './outline.ts';
import type { PhaseClock } from './phase-clock.ts';
import { segmentProfiles, streamProfiles } from './segments.ts';
import { stepProfiles } from './steps.ts';

export type Outcome = Pick<QueryProfile, 'status' | 'rows'>;

interface Recorded {
  readonly record: StatementRecord;
  readonly clock: PhaseClock;
  readonly runs: readonly QueryRun[];
  readonly omittedRuns: number;
  /** In place of the record's. */
  readonly outcome?: Outcome;
}

interface Outlined {
  readonly run: QueryRun;
  readonly outline: Outline;
}

export function buildProfile({
  record,
  clock,
  runs,
  omittedRuns,
  outcome,
}: Recorded): QueryProfile {
  const spent = clock.read().map(rounded);
  const phases = Object.fromEntries(PHASES.map((phase, at) => [phase, spent[at]]));
  const { status, rows } = outcome ?? outcomeOf(record);
  const room = new Room();
  if (omittedRuns > 0) room.omitted.plans = omittedRuns;
  let nextId = 0;
  const outlined = runs.map((run) => {
    const outline = outlineOf(run, nextId);
    nextId = outline.list.nextId;
    return { run, outline };
  });
  const plans = outlined.map((each) => planProfile(each, room, status === 'planned'));
  return {
    version: 1,
    queryId: record.id,
    status,
    error: record.error && keptLine(record.error),
    sql: record.sql,
    startedAt: record.startMs,
    totalMs: rounded(spent.reduce((sum, ms) => sum + ms, 0)),
    phases: phases as Record<Phase, number>,
    rows,
    peakMemoryBytes: record.actual.peakBytes,
    spilledBytes: record.spilledBytes,
    planKey: keyOf(outlined),
    plans,
    advice: advise({ queryId: record.id, status, plans }),
    omitted: Object.keys(room.omitted).length > 0 ? room.omitted : undefined,
  };
}

function outcomeOf({ status, actual: { rows } }: StatementRecord): Outcome {
  return { status: status === 'planning' || status === 'queued' ? 'running' : status, rows };
}

function planProfile({ run, outline }: Outlined, room: Room, isPlanned: boolean): PlanProfile {
  const { profile, sizes, state } = run;
  const { segmentsCompiled, segmentsReused } = profile.statistics();
  const listed = room.take('steps', outline.list.entries).length;
  const lines = (all: readonly string[]) => all.slice(0, MAX_ITEMS).map(keptLine);
  return {
    nodes: sizes.slice(0, MAX_NODES).map(({ address, slices }) => ({ address, slices })),
    steps: stepProfiles(outline.steps.slice(0, listed), run, isPlanned),
    streams: streamProfiles(run, room),
    segments: segmentProfiles(run, outline.list, room),
    adaptations: state.planner.adaptations.map(({ afterStream, reasons, changes }) => ({
      afterStream,
      reasons: lines(reasons),
      changes: lines(changes),
    })),
    isAdaptive: run.context.adapt !== undefined,
    segmentsCompiled,
    segmentsReused,
    memory: run.memory,
    fault: profile.fault && keptLine(profile.fault),
  };
}

function keyOf(runs: readonly Outlined[]): string | undefined {
  const keys = runs.filter(({ run }) => !run.profile.fault).map(({ outline }) => outline.key);
  return keys.length > 1 ? hashOf(keys) : keys.at(0);
}
